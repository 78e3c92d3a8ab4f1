#include "connectors/postgres/schema/waived_checks.h"

#include <fmt/format.h>

#include <string>
#include <vector>

#include "connectors/postgres/schema/finishing.h"

namespace trailgate::postgres {
namespace {

// As the server prints it.
constexpr std::string_view kWaiver = "(('while Trailgate loads'::text <> ''::text) OR ";

constexpr std::string_view kUnprovenChecksSql = R"(
  WITH RECURSIVE tree(id) AS (
    SELECT to_regclass(name)::oid FROM unnest(ARRAY[{}]::text[]) name
    UNION
    SELECT c.oid FROM tree JOIN pg_inherits ON inhparent = id
    JOIN pg_class c ON c.oid = inhrelid AND c.relispartition)
  SELECT conrelid::regclass AS owner, conname, connoinherit, convalidated,
    pg_get_expr(conbin, conrelid) AS condition,
    quote_nullable(obj_description(k.oid, 'pg_constraint')) AS comment
  FROM tree JOIN pg_constraint k ON conrelid = id JOIN pg_class c ON c.oid = id
  WHERE contype = 'c' AND coninhcount = 0
    AND pg_get_constraintdef(k.oid) NOT LIKE '%NOT ENFORCED%' AND pg_has_role(c.relowner, 'USAGE'))";

void SetWaivers(Connection& connection, std::span<const TableName> tables, bool waives) {
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const TableName& table : tables) {
    names.push_back(Literal(Identifier(table)));
  }
  const Result checks = connection.Execute(fmt::format(kUnprovenChecksSql, fmt::join(names, ", ")));
  for (const ResultRow& check : checks.Rows()) {
    const std::string condition = check.Text("condition");
    // A schema change may have validated it while it was waived.
    const bool is_validated = check.Flag("convalidated");
    if (condition.starts_with(kWaiver) == waives || (waives && is_validated)) {
      continue;
    }
    const std::string wanted = waives ? fmt::format("{}({}))", kWaiver, condition)
                                      : "(" + condition.substr(kWaiver.size());
    connection.Execute(
        fmt::format("ALTER TABLE {0} DROP CONSTRAINT {1}; "
                    "ALTER TABLE {0} ADD CONSTRAINT {1} CHECK {2} {3} NOT VALID; "
                    "COMMENT ON CONSTRAINT {1} ON {0} IS {4}",
                    check.Text("owner"), Identifier(check.Text("conname")), wanted,
                    check.Flag("connoinherit") ? "NO INHERIT" : "", check.Text("comment")) +
        (is_validated ? "; " + TryToValidateSql(check.Text("owner"), check.Text("conname")) : ""));
  }
}

}  // namespace

void WaiveChecksOf(Connection& connection, std::span<const TableName> tables) {
  SetWaivers(connection, tables, true);
}

void RestoreChecksOf(Connection& connection, std::span<const TableName> tables) {
  SetWaivers(connection, tables, false);
}

}  // namespace trailgate::postgres
