#include "connectors/postgres/ddl/replay_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/sql/object_names.h"

namespace trailgate::postgres {
namespace {

// Empty if the target has no such type.
Result FindTypeNamed(Connection& target, const TableName& name) {
  return target.Execute(
      fmt::format(R"(
    SELECT t.oid AS id, t.typtype = 'e' AS is_enum, age(t.xmin) > 0 AS is_committed, t.typnotnull,
      (SELECT {} FROM pg_enum WHERE enumtypid = t.oid) AS labels,
      (SELECT {} FROM pg_constraint WHERE contypid = t.oid) AS checks,
      EXISTS (SELECT FROM pg_depend WHERE refclassid = t.tableoid AND deptype = 'n'
              AND refobjid IN (t.oid, t.typarray)) AS is_used
    FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
    WHERE n.nspname = $1 AND t.typname = $2)",
                  NameListSql("enumlabel", "enumsortorder"), NameListSql("conname", "conname")),
      {name.schema, name.name});
}

Result FindTypeCopy(Connection& target, const ResultRow& type) {
  return FindTypeNamed(target, {type.Text("nspname"), type.Text("name")});
}

std::string SetTypeAsideSql(const TableName& name, const ResultRow& copy) {
  return fmt::format("ALTER TYPE {} RENAME TO {}", Identifier(name),
                     Identifier(sql::SpareName(name.name, copy.Text("id"))));
}

bool Lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

// Labels are never removed or moved, so a rename leaves their number as it was.
std::optional<std::pair<std::string, std::string>> RenamedLabel(const CatalogPart& type) {
  const std::vector<std::string> was = ReadColumnNames(type.Before(), "labels");
  const std::vector<std::string> now = ReadColumnNames(type.After(), "labels");
  const auto [from, to] = std::ranges::mismatch(was, now);
  if (was.size() != now.size() || from == was.end()) {
    return std::nullopt;
  }
  return std::pair(*from, *to);
}

// A type that the source has dropped stays on the target, where it may be in the way.
void RenameType(const CatalogPart& type, Connection& target, std::vector<std::string>& sql) {
  const ResultRow was = type.Before();
  const ResultRow now = type.After();
  const Result taken = FindTypeCopy(target, now);
  if (!taken.Empty() && taken.First().Flag("is_used")) {
    return;
  }
  if (!taken.Empty()) {
    sql.push_back(SetTypeAsideSql({now.Text("nspname"), now.Text("name")}, taken.First()));
  }
  if (type.Changes("name")) {
    sql.push_back(fmt::format("ALTER TYPE {} RENAME TO {}", was.Text("identity"),
                              Identifier(now.Text("name"))));
    return;
  }
  const std::string schema = Identifier(now.Text("nspname"));
  if (!HasSchema(target, now.Text("nspname"))) {
    sql.push_back("CREATE SCHEMA " + schema);
  }
  sql.push_back(fmt::format("ALTER TYPE {} SET SCHEMA {}", was.Text("identity"), schema));
}

// Empty if there is nothing to do.
std::string DomainAction(const CatalogPart& clause, const std::vector<std::string>& checks) {
  const std::string was = clause.Before().Text("clause_name");
  const std::string now = clause.After().Text("clause_name");
  const std::string sql = clause.After().Text("clause_sql");
  if (clause.id == 0) {
    return clause.IsRemoved() ? "DROP DEFAULT" : sql;
  }
  if (clause.IsAdded()) {
    return Lists(checks, now) ? "" : sql;
  }
  if (!Lists(checks, was) || was == now) {
    return "";
  }
  return clause.IsRemoved()
             ? "DROP CONSTRAINT " + Identifier(was)
             : fmt::format("RENAME CONSTRAINT {} TO {}", Identifier(was), Identifier(now));
}

}  // namespace

bool IsTypeInUse(Connection& target, const ResultRow& type) {
  const Result copy = FindTypeCopy(target, type);
  return !copy.Empty() && copy.First().Flag("is_used");
}

std::vector<std::string> SetOutdatedTypesAsideSql(const Needs& types, TargetObjects& objects,
                                                  Connection& target) {
  std::vector<std::string> sql;
  for (const auto& type : InDependencyOrder(types)) {
    const auto other = type->kind == "type" ? objects.Difference(*type) : std::nullopt;
    if (!other) {
      continue;
    }
    const Result found = FindTypeNamed(target, type->name);
    const ResultRow copy = found.First();
    const bool only_clauses_differ = (*other + ';').starts_with(type->sql + ';');
    const bool only_labels_differ =
        copy.Flag("is_enum") &&
        type->sql.starts_with(fmt::format("CREATE TYPE {} AS ENUM", type->identity));
    if (!copy.Flag("is_used")) {
      sql.push_back(SetTypeAsideSql(type->name, copy));
      objects.TakeAsMissing(*type);
    } else if (!only_clauses_differ && !only_labels_differ) {
      throw Error(
          ErrorCode::kNotSupported,
          fmt::format("it needs the type {}, and the target's differs: {}", type->identity, *other),
          "rename the target's type");
    }
  }
  return sql;
}

std::vector<std::string> MissingLabelsSql(const SchemaEvent& change, Connection& target,
                                          bool committed) {
  std::vector<std::string> sql;
  for (const CatalogPart& part : change.parts) {
    if (!part.after.contains("labels") || RenamedLabel(part) || part.Changes("identity")) {
      continue;
    }
    const Result copy = FindTypeCopy(target, part.After());
    if (copy.Empty() || !copy.First().Flag("is_enum") ||
        copy.First().Flag("is_committed") != committed) {
      continue;
    }
    const std::vector<std::string> present = ReadColumnNames(copy.First(), "labels");
    std::string place = present.empty() ? "" : " BEFORE " + Literal(present.front());
    for (const std::string& label : ReadColumnNames(part.After(), "labels")) {
      if (!Lists(present, label)) {
        sql.push_back(fmt::format("ALTER TYPE {} ADD VALUE IF NOT EXISTS {}{}",
                                  part.After().Text("identity"), Literal(label), place));
      }
      place = " AFTER " + Literal(label);
    }
  }
  return sql;
}

std::vector<std::string> AlterTypeSql(const SchemaEvent& change, Dependencies& dependencies,
                                      Connection& target) {
  const CatalogPart& type = *change.All("type").front();
  const std::string identity = type.After().Text("identity");
  const Result found = FindTypeCopy(target, type.Before());
  std::vector<std::string> sql;
  if (found.Empty()) {
    return sql;
  }
  const ResultRow copy = found.First();
  if (type.Changes("identity")) {
    RenameType(type, target, sql);
    return sql;
  }
  const auto label = RenamedLabel(type);
  if (label && Lists(ReadColumnNames(copy, "labels"), label->first)) {
    sql.push_back(fmt::format("ALTER TYPE {} RENAME VALUE {} TO {}", identity,
                              Literal(label->first), Literal(label->second)));
  }
  const bool is_not_null = type.After().Text("sql").ends_with(" NOT NULL");
  if (type.Changes("sql") && is_not_null != copy.Flag("typnotnull")) {
    sql.push_back(
        fmt::format("ALTER DOMAIN {} {} NOT NULL", identity, is_not_null ? "SET" : "DROP"));
  }
  TargetObjects objects(target);
  for (const CatalogPart* const clause : change.All("clause")) {
    const std::string action = DomainAction(*clause, ReadColumnNames(copy, "checks"));
    const Clause needing{.needs = dependencies.Of({"pg_constraint", clause->id})};
    if ((!clause->Stays() || clause->Changes("clause_sql")) && !action.empty() &&
        objects.Lacking(needing) == nullptr) {
      sql.push_back(fmt::format("ALTER DOMAIN {} {}", identity, action));
    }
  }
  return sql;
}

}  // namespace trailgate::postgres
