#include "connectors/postgres/snapshot/raw_format.h"

#include <fmt/core.h>

#include <map>

#include "connectors/postgres/types.h"

namespace trailgate::postgres {
namespace {

// Left out are those whose binary form holds an OID of one database (the reg* types, composites,
// arrays of users' types), xml, which is encoded anew, and those of extensions.
constexpr std::string_view kPortableTypes =
    "{bool, bytea, int2, int4, int8, oid, float4, float8, numeric, money, text, varchar, bpchar, "
    "name, json, jsonb, uuid, date, time, timetz, timestamp, timestamptz, interval, bit, varbit, "
    "inet, cidr, macaddr, macaddr8, point, pg_lsn, int4range, int8range, numrange, daterange, "
    "tsrange, tstzrange}";

}  // namespace

std::string FastestFormat(Connection& connection, const TableName& table,
                          std::span<const std::string> columns) {
  // An older server would take an infinite interval for a very long one.
  const std::string_view unportable = connection.Version() >= 170000 ? "interval" : "";
  const Result result = connection.Execute(
      fmt::format(R"(
        SELECT a.attname, coalesce(
          (SELECT 'enum' FROM pg_type WHERE oid = base_id AND typtype = 'e'),
          (SELECT base_id::text FROM pg_type
           WHERE typname = ANY ($3::name[]) AND typname <> $4
             AND typnamespace = 'pg_catalog'::regnamespace AND base_id IN (oid, typarray))) AS form
        FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
        JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped {}
        WHERE n.nspname = $1 AND c.relname = $2)",
                  kJoinBaseType),
      {table.schema, table.name, std::string(kPortableTypes), std::string(unportable)});
  std::map<std::string, std::string> forms;
  for (const ResultRow& row : result.Rows()) {
    forms[row.Text("attname")] = row.Text("form");
  }
  std::string format = "PostgreSQL binary";
  for (const std::string& column : columns) {
    if (forms[column].empty()) {
      return std::string(kTextFormat);
    }
    format.append(" ").append(forms[column]);
  }
  return format;
}

std::vector<std::string> LoggedColumnNames(const TableSchema& table) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    if (!column.never_logged) {
      names.push_back(column.name);
    }
  }
  return names;
}

}  // namespace trailgate::postgres
