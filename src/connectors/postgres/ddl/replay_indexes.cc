// What Replay does about indexes, and the keys and exclusions that have one.

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/ddl/replay.h"
#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/finishing.h"
#include "connectors/postgres/schema/stored_parts.h"
#include "connectors/sql/object_names.h"

namespace trailgate::postgres {
namespace {

// Version 18 takes no primary key on a column whose NOT NULL spares the heirs.
std::string PassOnNotNullSql(const TableName& table, const std::string& columns) {
  return "DO " + Literal(fmt::format(R"(
    DECLARE k record;
    BEGIN
      FOR k IN SELECT conrelid::regclass AS owner, conname FROM pg_constraint
               WHERE conrelid = {}::regclass AND contype = 'n' AND connoinherit
                 AND {} = ANY (string_to_array({}, ' ')) LOOP
        EXECUTE format('ALTER TABLE %s ALTER CONSTRAINT %I INHERIT', k.owner, k.conname);
      END LOOP;
    END)",
                                     Literal(Identifier(table)),
                                     ColumnNamesSql("conrelid", "conkey"), Literal(columns)));
}

}  // namespace

// By the name that it was given; or, as its table may have been renamed since, by its definition.
// The target's own indexes are to be left alone, so that is only if its name is a mapped one.
std::optional<TableName> Replay::FindIndex(const TableName& table, const Fields& index) {
  const ResultRow original(index);
  const Result id =
      target_.Execute("SELECT ARRAY[to_regclass($1)::oid] AS ids", {Identifier(table)});
  const Result result = target_.Execute(IndexesQuery(), {id.First().Text("ids")});
  const std::string wanted = blueprint_.IndexNameOf(original.Text("relname"));
  const bool may_differ = blueprint_.definition->name.name != ddl_.table.name.name ||
                          table != ddl_.table.name || original.Flag("indisprimary");
  std::optional<TableName> alike;
  for (const ResultRow& row : result.Rows()) {
    TableName name{table.schema, row.Text("relname")};
    if (name.name == wanted || name.name == sql::SpareName(wanted, table.name)) {
      return name;
    }
    if (may_differ && !alike && !dropped_indexes_.contains(name) &&
        row.Text("sql") == original.Text("sql") &&
        row.Flag("indisunique") == original.Flag("indisunique")) {
      alike = name;
    }
  }
  return alike;
}

std::string Replay::FreeIndexName(const TableName& table, const CatalogPart& index) const {
  const TableName name{table.schema, blueprint_.IndexNameOf(index.After().Text("relname"))};
  const bool is_taken = creation_.IsTaken(name) && !dropped_indexes_.contains(name);
  return is_taken ? sql::SpareName(name.name, table.name) : name.name;
}

const CatalogPart* Replay::ParentIndex(const CatalogPart& index) const {
  const std::int64_t table = tables_.at(index.owner)->After().Integer("parent_id");
  const auto parent = std::ranges::find_if(change_.parts, [&](const CatalogPart& part) {
    return part.owner == table && part.kind == "index" &&
           part.After().Text("relname") == index.After().Text("parent");
  });
  return parent == change_.parts.end() ? nullptr : &*parent;
}

// A partition's part of an index goes with the whole.
void Replay::DropIndex(const CatalogPart& part, const TableName& table) {
  const bool is_part = part.owner != change_.Subject() && part.before.contains("parent");
  const std::optional<TableName> index = is_part ? std::nullopt : FindIndex(table, part.before);
  if (!index) {
    return;
  }
  dropped_indexes_.insert(*index);
  if (part.Before().Id("constraint_id") != 0) {
    Alter(table, "DROP CONSTRAINT " + Identifier(index->name));
  } else {
    statements_.push_back("DROP INDEX " + Identifier(*index));
  }
}

// An index that is valid at once reaches the partitions by itself, and so does a new partition's
// part of one. Otherwise the source is building it partition by partition.
void Replay::AddIndex(const CatalogPart& part, const TableName& table) {
  if (part.owner != change_.Subject() && part.after.contains("parent")) {
    return;
  }
  const StoredTable::Index index = ReadStoredIndex(part.After(), dependencies_);
  std::string sql =
      IndexSql(index, table, FreeIndexName(table, part), part.After().Flag("indisvalid"));
  sql.pop_back();
  if (part.After().Flag("indisprimary") && target_.Version() >= 180000 &&
      change_.Facts().Integer("version") < 180000) {
    statements_.push_back(PassOnNotNullSql(table, part.After().Text("columns")));
  }
  if (!IsLeftOut(index.clause, sql)) {
    statements_.push_back(std::move(sql));
  }
}

void Replay::AlterIndex(const CatalogPart& part, const TableName& table) {
  const bool is_attached = part.owner != change_.Subject() && !part.before.contains("parent") &&
                           part.after.contains("parent");
  const bool is_clustered = part.Changes("indisclustered") && part.After().Flag("indisclustered");
  if (!is_attached && !is_clustered && !part.Changes("relname")) {
    return;
  }
  const std::optional<TableName> index = FindIndex(table, part.before);
  if (index && is_attached) {
    AttachIndex(part, *index);
  } else if (index && is_clustered) {
    Alter(table, "CLUSTER ON " + Identifier(index->name));
  } else if (index && index->name != blueprint_.IndexNameOf(part.After().Text("relname"))) {
    statements_.push_back(fmt::format("ALTER INDEX {} RENAME TO {}", Identifier(*index),
                                      Identifier(FreeIndexName(table, part))));
  }
}

// A new parent adopts it unasked.
void Replay::AttachIndex(const CatalogPart& part, const TableName& index) {
  const CatalogPart* const parent = ParentIndex(part);
  if (parent == nullptr || parent->IsAdded()) {
    return;
  }
  const std::optional<TableName> table = CopyOf(parent->owner);
  if (const auto whole = table ? FindIndex(*table, parent->before) : std::nullopt) {
    statements_.push_back(
        fmt::format("ALTER INDEX {} ATTACH PARTITION {}", Identifier(*whole), Identifier(index)));
  }
}

}  // namespace trailgate::postgres
