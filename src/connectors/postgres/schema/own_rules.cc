#include "connectors/postgres/schema/own_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/definition.h"
#include "connectors/postgres/schema/harmful_calls.h"
#include "mapping/unique_columns.h"

namespace trailgate::postgres {
namespace {

constexpr std::string_view kProvenChecksSql = R"(
  SELECT oid AS id, conname, pg_get_expr(conbin, conrelid) AS condition FROM pg_constraint
  WHERE conrelid = to_regclass($1) AND contype = 'c' AND convalidated)";

constexpr std::string_view kRequiredColumnsSql = R"(
  SELECT attname FROM pg_attribute
  WHERE attrelid = to_regclass($1) AND attnum > 0 AND attnotnull)";

// Before version 15, pg_index has no indnullsnotdistinct.
constexpr std::string_view kUniqueIndexesSql = R"(
  SELECT indexrelid AS id, relname, coalesce(pg_get_expr(indpred, indrelid), 'true') AS condition,
         coalesce(to_jsonb(i) ->> 'indnullsnotdistinct' = 'true', false) AS nulls_clash,
         (SELECT string_agg(pg_get_indexdef(indexrelid, place, false), ', ' ORDER BY place)
          FROM generate_series(1, indnkeyatts) AS place) AS parts,
         {} AS columns
  FROM pg_index i JOIN pg_class c ON c.oid = indexrelid
  WHERE indrelid = to_regclass($1) AND indisunique AND indisready)";

void AddUniqueRules(Connection& connection, const TableName& table,
                    const PostgresDefinition& source, std::vector<TableMaker::OwnRule>& rules) {
  const std::string query =
      fmt::format(kUniqueIndexesSql, ColumnNamesSql("indrelid", "indkey[0:indnkeyatts - 1]"));
  const Result indexes =
      connection.Execute(WithCallsSql(query, kIndexTreeSql), {Identifier(table)});
  for (const ResultRow& index : indexes.Rows()) {
    const bool nulls_clash = index.Flag("nulls_clash");
    if (!index.Text("calls").empty() ||
        (!nulls_clash && KeepsUnique(source, ReadColumnNames(index, "columns")))) {
      continue;
    }
    const std::string parts = index.Text("parts");
    rules.push_back(
        {"unique index " + index.Text("relname"),
         fmt::format("WHERE EXISTS (SELECT FROM {}{} WHERE ({}) AND {} GROUP BY {} "
                     "HAVING count(*) > 1)",
                     source.stored.front().partitioned ? "" : "ONLY ", Identifier(source.name),
                     index.Text("condition"),
                     nulls_clash ? "true" : fmt::format("num_nulls({}) = 0", parts), parts)});
  }
}

}  // namespace

std::vector<TableMaker::OwnRule> FindOwnRules(Connection& connection,
                                              const TableMaker::NewTable& table) {
  std::vector<TableMaker::OwnRule> rules;
  const auto* const source = dynamic_cast<const PostgresDefinition*>(table.like.get());
  if (source == nullptr || source->stored.empty()) {
    return rules;
  }
  const Result checks =
      connection.Execute(WithCallsSql(kProvenChecksSql, kCheckTreeSql), {Identifier(table.name)});
  for (const ResultRow& check : checks.Rows()) {
    const std::string name = check.Text("conname");
    const std::string condition = check.Text("condition");
    const bool is_shared =
        std::ranges::any_of(source->stored.front().checks, [&](const Clause& other) {
          return !other.late && other.sql.starts_with(fmt::format("CHECK ({})", condition));
        });
    // The source must not run what may do harm.
    if (!is_shared && check.Text("calls").empty()) {
      rules.push_back({"check " + name, fmt::format("WHERE NOT ({})", condition)});
    }
  }
  const Result required =
      connection.Execute(std::string(kRequiredColumnsSql), {Identifier(table.name)});
  for (const ResultRow& row : required.Rows()) {
    const std::string name = row.Text("attname");
    const auto column = std::ranges::find(source->columns, name, &TableDefinition::Column::name);
    if (column != source->columns.end() && column->nullable) {
      rules.push_back(
          {"NOT NULL of column " + name, fmt::format("WHERE num_nulls({}) = 1", Identifier(name))});
    }
  }
  AddUniqueRules(connection, table.name, *source, rules);
  return rules;
}

}  // namespace trailgate::postgres
