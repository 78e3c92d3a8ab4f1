// What Replay does about checks, foreign keys and inheritance.

#include <fmt/core.h>

#include "connectors/postgres/ddl/replay.h"
#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/finishing.h"
#include "connectors/postgres/schema/stored_parts.h"
#include "connectors/sql/links.h"

namespace trailgate::postgres {
namespace {

// A table that is being loaded has yet to get its indexes.
bool HasKeyOn(Connection& target, const TableName& table, const std::string& columns) {
  const std::string sql =
      fmt::format(R"(
    SELECT FROM pg_index i WHERE i.indrelid = to_regclass($1) AND i.indisunique AND i.indisvalid
      AND string_to_array({}, ' ') <@ string_to_array($2, ' '))",
                  ColumnNamesSql("i.indrelid", "i.indkey[0:i.indnkeyatts - 1]"));
  return !target.Execute(sql, {Identifier(table), columns}).Empty();
}

}  // namespace

std::optional<bool> Replay::FindConstraint(const TableName& table, const std::string& name) {
  const Result result = target_.Execute(
      "SELECT coninhcount > 0 AS is_inherited FROM pg_constraint "
      "WHERE conrelid = to_regclass($1) AND conname = $2",
      {Identifier(table), name});
  return result.Empty() ? std::nullopt : std::optional(result.First().Flag("is_inherited"));
}

// The copy may have done without it, or have lost it with its parent's.
void Replay::DropConstraint(const CatalogPart& part, const TableName& table) {
  const std::string name = part.Before().Text("conname");
  if (FindConstraint(table, name) == false) {
    Alter(table, "DROP CONSTRAINT " + Identifier(name));
  }
}

void Replay::AddCheck(const CatalogPart& part, const TableName& table) {
  const Clause check = ReadStoredCheck(part.After(), dependencies_);
  const std::string sql = AddConstraintSql(table, check);
  if (FindConstraint(table, check.name) != true && !IsLeftOut(check, sql)) {
    statements_.push_back(sql);
  }
}

void Replay::AddKey(const CatalogPart& part, const TableName& table) {
  const StoredTable::ForeignKey key = ReadStoredForeignKey(part.After());
  const TableName& root = ddl_.others.at(part.After().Id("other")).name;
  if (root.name.empty()) {
    sql::WarnOfUncopiedParent(log_, table, key.parent);
    return;
  }
  const TableName parent = Blueprint::Renamed(key.parent, {key.parent_root, root});
  // A partitioned table takes no key that is NOT VALID.
  const bool validates_later =
      key.validated && !tables_.at(part.owner)->After().Flag("partitioned");
  const std::string sql = AddForeignKeySql(table, key, parent);
  if (root != ddl_.table.name && !HasKeyOn(target_, parent, part.After().Text("parent_columns"))) {
    log_.Warning(
        fmt::format("{} has no key to point at yet. Once it has, run: {};", ToString(parent), sql));
  } else if (validates_later) {
    statements_.push_back(sql + " NOT VALID");
    // A parent that is filtered, or being loaded, may lack rows.
    statements_.push_back(TryToValidateSql(Identifier(table), key.name));
  } else {
    statements_.push_back(sql);
  }
}

void Replay::AlterConstraint(const CatalogPart& part, const TableName& table) {
  const std::string name = part.Before().Text("conname");
  if (FindConstraint(table, name) != false) {
    return;
  }
  if (part.Changes("late")) {
    Alter(table, "VALIDATE CONSTRAINT " + Identifier(name));
  } else if (part.Changes("convalidated")) {
    statements_.push_back(TryToValidateSql(Identifier(table), name));
  }
  if (part.Changes("conname")) {
    Alter(table, fmt::format("RENAME CONSTRAINT {} TO {}", Identifier(name),
                             Identifier(part.After().Text("conname"))));
  }
}

void Replay::ChangeParent(const CatalogPart& part, const TableName& table) {
  const Fields& fields = part.IsAdded() ? part.after : part.before;
  const TableName& parent = ddl_.others.at(ResultRow(fields).Id("other")).name;
  if (parent.name.empty()) {
    if (part.IsAdded()) {
      sql::WarnOfUncopiedParent(log_, table, NameIn(fields));
    }
  } else if (Inherits(target_, table, parent) != part.IsAdded()) {
    Alter(table, fmt::format("{}INHERIT {}", part.IsAdded() ? "" : "NO ", Identifier(parent)));
  }
}

}  // namespace trailgate::postgres
