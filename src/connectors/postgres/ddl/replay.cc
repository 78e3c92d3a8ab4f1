#include "connectors/postgres/ddl/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/ddl/replay_types.h"
#include "connectors/postgres/schema/stored_parts.h"

namespace trailgate::postgres {
namespace {

std::map<std::int64_t, const CatalogPart*> TablesByOwner(const TableChange& change) {
  std::map<std::int64_t, const CatalogPart*> tables;
  for (const CatalogPart* const table : change.All("table")) {
    tables[table->owner] = table;
  }
  return tables;
}

}  // namespace

Replay::Replay(const Ddl& ddl, const TableChange& change, Dependencies& dependencies,
               Connection& target, Log& log)
    : ddl_(ddl),
      change_(change),
      dependencies_(dependencies),
      target_(target),
      log_(log),
      table_(change.Table()),
      tables_(TablesByOwner(change)),
      additions_(Additions()),
      blueprint_(additions_),
      creation_(target, {&additions_, 1}) {}

TableMaker::NewTable Replay::Additions() {
  auto definition = std::make_shared<PostgresDefinition>();
  definition->name = NameIn(table_.IsAdded() ? table_.after : table_.before);
  StoredTable& stored = definition->stored.emplace_back();
  if (table_.IsAdded()) {
    stored = ReadStoredTable(table_.After(), dependencies_);
  }
  stored.name = definition->name;
  for (const CatalogPart& part : change_.parts) {
    const ResultRow row = part.After();
    if (part.kind == "column" &&
        (part.IsAdded() || IsRetyped(part) || HasNewDefault(part) || part.Changes("sequence_id"))) {
      stored.columns.push_back(ReadStoredColumn(row, dependencies_, stored.needs));
      std::ranges::copy(dependencies_.Of({"pg_class", row.Id("table_id")}),
                        std::back_inserter(stored.needs));
    } else if (part.kind == "check" && part.IsAdded()) {
      AddMakeableNeeds(ReadStoredCheck(row, dependencies_), stored.needs);
    } else if (part.kind == "index" && part.IsAdded()) {
      AddMakeableNeeds(ReadStoredIndex(row, dependencies_).clause, stored.needs);
    }
  }
  return {std::move(definition), ddl_.table.name};
}

std::vector<std::string> Replay::Statements() {
  const TableName& name = ddl_.table.name;
  if (table_.IsRemoved()) {
    return {"DROP TABLE " + Identifier(name)};
  }
  MakeNeeds();
  if (table_.IsAdded()) {
    const StoredTable& stored = blueprint_.definition->stored.front();
    statements_.push_back(creation_.TableSql(stored, name));
    creation_.WarnOfOmissions(stored, name, log_);
  } else {
    RemovePartitions();
    ForEach("parent", &CatalogPart::IsRemoved, &Replay::ChangeParent);
    ForEach("key", &CatalogPart::IsRemoved, &Replay::DropConstraint);
    ForEach("check", &CatalogPart::IsRemoved, &Replay::DropConstraint);
    ForEach("index", &CatalogPart::IsRemoved, &Replay::DropIndex);
    DropAndRenameColumns();
    RetypeColumns();
    for (const CatalogPart* const column : change_.Own("column")) {
      if (column->IsAdded()) {
        AddColumn(*column);
      } else if (column->Stays() && column->before != column->after) {
        AlterColumn(*column);
      }
    }
  }
  AddPartitions();
  ForEach("check", &CatalogPart::Stays, &Replay::AlterConstraint);
  ForEach("key", &CatalogPart::Stays, &Replay::AlterConstraint);
  ForEach("index", &CatalogPart::Stays, &Replay::AlterIndex);
  ForEach("check", &CatalogPart::IsAdded, &Replay::AddCheck);
  ForEach("index", &CatalogPart::IsAdded, &Replay::AddIndex);
  ForEach("key", &CatalogPart::IsAdded, &Replay::AddKey);
  ForEach("parent", &CatalogPart::IsAdded, &Replay::ChangeParent);
  RenamePartitions();
  if (ddl_.new_name) {
    Rename(name, ddl_.new_name->name);
  }
  return std::move(statements_);
}

void Replay::ForEach(std::string_view kind, bool (CatalogPart::*test)() const,
                     void (Replay::*step)(const CatalogPart&, const TableName&)) {
  for (const CatalogPart* const part : change_.All(kind)) {
    if (!(part->*test)() || part->before == part->after || tables_.at(part->owner)->IsRemoved()) {
      continue;
    }
    if (const std::optional<TableName> table = CopyOf(part->owner)) {
      (this->*step)(*part, *table);
    }
  }
}

void Replay::MakeNeeds() {
  Needs types;
  for (const CatalogPart* const column : change_.Own("column")) {
    if (column->IsAdded() || IsRetyped(*column)) {
      types.push_back(dependencies_.Object({"pg_type", column->After().Id("atttypid")}));
    }
  }
  std::ranges::move(SetOutdatedTypesAsideSql(types, creation_.Objects(), target_),
                    std::back_inserter(statements_));
  for (const auto& object : blueprint_.definition->AllNeeds()) {
    if (!object->CanBeMade() && !object->kind.empty() && !creation_.Objects().Has(*object)) {
      throw Error(
          ErrorCode::kNotSupported,
          fmt::format("it needs the {} {}, which the target lacks", object->kind, object->identity),
          "create that on the target");
    }
  }
  if (std::string sql = creation_.NeedsSql(blueprint_); !sql.empty()) {
    statements_.push_back(std::move(sql));
  }
}

// Another table may have either half of the new name.
void Replay::Rename(const TableName& from, const TableName& to) {
  TableName now = from;
  const auto rename = [&](const std::string& name) {
    if (now.name != name) {
      Alter(now, "RENAME TO " + Identifier(name));
      now.name = name;
    }
  };
  if (from.schema != to.schema) {
    if (!creation_.HasSchema(to.schema)) {
      statements_.push_back("CREATE SCHEMA IF NOT EXISTS " + Identifier(to.schema));
    }
    if (creation_.IsTaken({to.schema, from.name})) {
      rename(to.name);
    }
    Alter(now, "SET SCHEMA " + Identifier(to.schema));
    now.schema = to.schema;
  }
  rename(to.name);
}

void Replay::Alter(const TableName& table, std::string_view action) {
  statements_.push_back(fmt::format("ALTER TABLE {} {}", Identifier(table), action));
}

bool Replay::IsLeftOut(const Clause& clause, std::string_view statement) {
  const Prerequisite* const lacking = creation_.Objects().Lacking(clause);
  if (lacking != nullptr) {
    WarnOfOmission(log_, *lacking, statement);
  }
  return lacking != nullptr;
}

}  // namespace trailgate::postgres
