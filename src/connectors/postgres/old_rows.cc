#include "connectors/postgres/old_rows.h"

#include <fmt/core.h>

namespace trailgate::postgres {
namespace {

constexpr std::string_view kOldRowSample = "10000";

// The catalog keeps what old rows were given, until a rewrite puts that into the rows themselves.
constexpr std::string_view kNewColumnSql = R"(
  SELECT array_to_string(a.attmissingval, '') AS value, c.relkind = 'p' AS partitioned,
         c.relkind = 'r' AND (a.atthasmissing OR c.relfilenode = c.oid) AS is_on_record,
         a.atthasdef OR a.attidentity <> '' AS has_default,
         a.attidentity <> '' OR EXISTS (
           SELECT FROM pg_attrdef d
           WHERE d.adrelid = c.oid AND d.adnum = a.attnum
             AND (d.adbin::text LIKE '%SQLVALUEFUNCTION%' OR EXISTS (
               SELECT FROM regexp_matches(d.adbin::text, 'funcid ([0-9]+)', 'g') AS called(ids)
               JOIN pg_proc p ON p.oid = ids[1]::oid WHERE p.provolatile <> 'i'))
         ) AS default_varies
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_attribute a ON a.attrelid = c.oid
  WHERE n.nspname = $1 AND c.relname = $2 AND a.attname = $3)";

// Rows that were last written before the log showed the column have what they were given.
constexpr std::string_view kOlderRowsSql = R"(
  SELECT min(value) AS value, count(DISTINCT value) + max((value IS NULL)::int) AS kinds,
         count(DISTINCT writer) AS writers
  FROM (SELECT CASE WHEN num_nulls({0}) = 0 THEN concat({0}) END COLLATE "C" AS value,
               xmin::text AS writer
        FROM {1} WHERE age(xmin) NOT BETWEEN 0 AND age($1::xid) LIMIT {2}) AS older)";

OldRows AllHaveFirstValue(const Result& result) {
  const Value value = result.First().At(0);
  return {OldRows::Kind::kAlike,
          value.HasText() ? std::optional(std::string(value.Text())) : std::nullopt};
}

// Without the right to read the table, the answer is merely unknown.
bool WasAnswered(const Result& result) {
  result.ThrowIfTransient();
  return !result.Failed();
}

Result ReadOlderRows(Connection& connection, const NewColumn& column, const std::string& table) {
  const auto read = [&](std::string_view limit) {
    return connection.Try(fmt::format(kOlderRowsSql, Identifier(column.name), table, limit),
                          {std::to_string(column.shown_by)});
  };
  Result sample = read(kOldRowSample);
  // A rewrite that gave each row a value of its own would have left them all with one writer.
  const bool is_enough = !WasAnswered(sample) || sample.First().Integer("kinds") != 1 ||
                         (column.is_surely_new && sample.First().Integer("writers") > 1);
  return is_enough ? std::move(sample) : read("ALL");
}

// The asker's own transaction may have the table locked.
std::optional<bool> IsEmptyNow(Connection& connection, const std::string& table) {
  const Result rows =
      connection.Try(fmt::format("SET LOCAL lock_timeout = '1s'; SELECT FROM {} LIMIT 1", table));
  return rows.Failed() ? std::nullopt : std::optional(rows.Empty());
}

}  // namespace

OldRows FindOldRows(Connection& connection, const NewColumn& column) {
  const Result catalog = connection.Execute(std::string(kNewColumnSql),
                                            {column.table.schema, column.table.name, column.name});
  if (catalog.Empty()) {
    return {};
  }
  const ResultRow facts = catalog.First();
  const std::string table = (facts.Flag("partitioned") ? "" : "ONLY ") + Identifier(column.table);
  if (column.shown_by == 0 && IsEmptyNow(connection, table).value_or(false)) {
    return {OldRows::Kind::kNone};
  }
  if (facts.Flag("is_on_record") && column.is_surely_new) {
    return AllHaveFirstValue(catalog);
  }
  if (column.shown_by == 0) {
    return {};
  }
  const Result older = ReadOlderRows(connection, column, table);
  if (!WasAnswered(older)) {
    return {};
  }
  if (older.First().Integer("kinds") == 1) {
    return AllHaveFirstValue(older);
  }
  // If all rows have been written since, as by a backfill, a constant default is no sign of it.
  const char* const sign = older.First().Integer("kinds") == 0 ? "default_varies" : "has_default";
  return {facts.Flag(sign) ? OldRows::Kind::kComputed : OldRows::Kind::kUnknown};
}

std::string WrittenByPredicate(const WrittenBy& writer) {
  const auto xid = static_cast<std::uint32_t>(writer.transaction_id);
  return writer.or_earlier
             ? fmt::format("WHERE age(xmin) NOT BETWEEN 0 AND age('{}'::xid) - 1", xid)
             : fmt::format("WHERE xmin = '{}'::xid", xid);
}

}  // namespace trailgate::postgres
