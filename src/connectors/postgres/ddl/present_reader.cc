#include "connectors/postgres/ddl/present_reader.h"

#include <fmt/core.h>

#include "connectors/postgres/names.h"
#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/types.h"
#include "connectors/sql/refusals.h"

namespace trailgate::postgres {
namespace {

void ReadPresentColumns(Connection& connection, const std::string& id, sql::PresentTable& table) {
  const Result result = connection.Execute(fmt::format(R"(
    SELECT attname, attnotnull, {} AS generated, attidentity <> '' AS is_identity,
      atttypid AS base_id, atttypmod AS base_modifier,
      format_type(atttypid, atttypmod) AS native_type, pg_get_expr(adbin, adrelid) AS expression
    FROM pg_attribute a LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attrelid = {} AND attnum > 0 AND NOT attisdropped ORDER BY attnum)",
                                                       IsGeneratedSql(connection.Version()), id));
  for (const ResultRow& row : result.Rows()) {
    const std::string expression = row.Text("expression");
    table.columns.push_back(
        {.name = row.Text("attname"),
         .type = ReadColumnType(row),
         .nullable = !row.Flag("attnotnull"),
         .generated = row.Flag("generated"),
         .numbered = row.Flag("is_identity") || expression.starts_with("nextval("),
         .default_sql = expression});
  }
}

void ReadPresentParts(Connection& connection, const std::string& id, sql::PresentTable& table) {
  using enum sql::PresentTable::Part::Kind;
  const Result result = connection.Execute(fmt::format(R"(
    SELECT x.relname AS name, i.indisprimary AS is_key, false AS is_check, i.indisunique,
      i.indpred IS NULL AND i.indexprs IS NULL AND NOT i.indisexclusion AS is_plain,
      k.oid IS NOT NULL AS is_constraint, {1} AS columns,
      coalesce(pg_get_constraintdef(k.oid),
               substr(whole, strpos(whole, mark) + length(mark) - length('USING '))) AS sql
    FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
    LEFT JOIN pg_constraint k ON k.conindid = x.oid AND k.conrelid = {0} AND k.contype <> 'f',
      pg_get_indexdef(x.oid) whole, format(' %s USING ', {0}::regclass) mark
    WHERE i.indrelid = {0}
    UNION ALL
    SELECT conname, false, true, false, false, true, {2}, ''
    FROM pg_constraint WHERE conrelid = {0} AND contype = 'c' ORDER BY 1)",
                                                       id, ColumnNamesSql(id, "i.indkey::int2[]"),
                                                       ColumnNamesSql(id, "conkey")));
  for (const ResultRow& row : result.Rows()) {
    const auto kind = row.Flag("is_key") ? kPrimaryKey : kIndex;
    table.parts.push_back({.kind = row.Flag("is_check") ? kCheck : kind,
                           .name = row.Text("name"),
                           .columns = ReadColumnNames(row, "columns"),
                           .unique = row.Flag("indisunique"),
                           .is_plain = row.Flag("is_plain"),
                           .is_constraint = row.Flag("is_constraint"),
                           .sql = row.Text("sql")});
  }
}

// A key's rules follow the second parenthesis that closes outside a quoted name.
void ReadPresentLinks(Connection& connection, const std::string& id, sql::PresentTable& table) {
  const Result result = connection.Execute(fmt::format(
      R"(
    SELECT cn.nspname, c.relname, conname, pn.nspname AS parent_schema, p.relname AS parent,
      {1} AS columns, {2} AS parent_columns, (to_jsonb(k) ->> 'conperiod')::boolean AS has_period,
      regexp_replace(pg_get_constraintdef(k.oid), '^(("[^"]*"|[^")])*[)]){{2}}| NOT VALID$', '', 'g')
        AS rules
    FROM pg_constraint k
    JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
    JOIN pg_class p ON p.oid = confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
    WHERE contype = 'f' AND conparentid = 0 AND {0} IN (conrelid, confrelid) ORDER BY 1, 2, 3)",
      id, ColumnNamesSql("conrelid", "conkey"), ColumnNamesSql("confrelid", "confkey")));
  for (const ResultRow& row : result.Rows()) {
    table.links.push_back({.table = {row.Text("nspname"), row.Text("relname")},
                           .name = row.Text("conname"),
                           .columns = ReadColumnNames(row, "columns"),
                           .parent = {row.Text("parent_schema"), row.Text("parent")},
                           .parent_columns = ReadColumnNames(row, "parent_columns"),
                           .rules = row.Text("rules"),
                           .has_period = row.Flag("has_period")});
  }
}

}  // namespace

std::optional<sql::PresentTable> ReadPresentTable(Connection& connection, const TableName& name) {
  if (name.schema.starts_with("pg_") || name.schema == "information_schema" ||
      name.schema == kSchema || name.schema == kAdminSchema) {
    throw sql::ReservedTable(name);
  }
  const Result found = connection.Execute(fmt::format(R"(SELECT c.oid AS id, {} AS is_users
                     FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                     WHERE n.nspname = $1 AND c.relname = $2 AND c.relkind IN ('r', 'p'))",
                                                      IsUserTableSql()),
                                          {name.schema, name.name});
  if (found.Empty()) {
    return std::nullopt;
  }
  if (!found.First().Flag("is_users")) {
    throw sql::ReservedTable(name);
  }
  const std::string id = found.First().Text("id") + "::oid";
  sql::PresentTable table{.name = name};
  ReadPresentColumns(connection, id, table);
  ReadPresentParts(connection, id, table);
  ReadPresentLinks(connection, id, table);
  return table;
}

}  // namespace trailgate::postgres
