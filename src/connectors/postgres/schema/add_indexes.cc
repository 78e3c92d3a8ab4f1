#include <fmt/core.h>

#include <map>

#include "connectors/postgres/schema/creation.h"
#include "connectors/postgres/schema/finishing.h"
#include "connectors/sql/object_names.h"

namespace trailgate::postgres {
namespace {

constexpr std::string_view kDuplicateRelation = "42P07";

// A function in an index may rely on the role's search path, as it did on the source.
constexpr std::string_view kUseOwnPathSql = "SET LOCAL search_path TO DEFAULT;";

// The names of a table's indexes and constraints. Empty if there is no such table.
std::optional<std::set<std::string>> PartsOf(Connection& connection, const TableName& table) {
  const Result result = connection.Execute(R"(
    SELECT part.name FROM to_regclass($1) id LEFT JOIN LATERAL (
      SELECT c.relname FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indrelid = id
      UNION ALL
      SELECT conname FROM pg_constraint WHERE conrelid = id) part(name) ON true
    WHERE id IS NOT NULL)",
                                           {Identifier(table)});
  if (result.Empty()) {
    return std::nullopt;
  }
  std::set<std::string> names;
  for (const ResultRow& row : result.Rows()) {
    names.insert(row.Text("name"));
  }
  return names;
}

// Returns the name that it has.
std::string EnsureIndex(Connection& connection, const StoredTable::Index& index,
                        const TableName& table, const std::string& name,
                        const std::set<std::string>& parts) {
  const std::string spare = sql::SpareName(name, table.name);
  for (const std::string& each : {name, spare}) {
    if (parts.contains(each)) {
      return each;
    }
  }
  const auto build = [&](const std::string& as) {
    return connection.Try(std::string(kUseOwnPathSql) + IndexSql(index, table, as));
  };
  Result result = build(name);
  const bool is_taken = result.Failed() && result.SqlState() == kDuplicateRelation;
  if (is_taken) {
    result = build(spare);
  }
  if (result.Failed()) {
    const Error error = result.ToError();
    throw Error(
        error.Code(),
        fmt::format("cannot build index {} of {}: {}", name, ToString(table), error.Cause()),
        error.Remedy());
  }
  return is_taken ? spare : name;
}

// A check that is added to a partitioned table reaches its partitions by itself.
void AddLateChecks(Connection& connection, const StoredTable& stored, const TableName& table,
                   const std::set<std::string>& parts, TargetObjects& objects) {
  for (const Clause& check : stored.checks) {
    if (check.late && !parts.contains(check.name) && objects.Lacking(check) == nullptr) {
      connection.Execute(AddConstraintSql(table, check));
    }
  }
}

}  // namespace

std::string IndexSql(const StoredTable::Index& index, const TableName& table,
                     const std::string& name, bool with_partitions) {
  const std::string reach = (with_partitions ? "" : "ONLY ") + Identifier(table);
  std::string sql = index.is_constraint
                        ? fmt::format("ALTER TABLE {} ADD CONSTRAINT {} {};", reach,
                                      Identifier(name), index.clause.sql)
                        : fmt::format("CREATE {}INDEX {} ON {} {};", index.unique ? "UNIQUE " : "",
                                      Identifier(name), reach, index.clause.sql);
  if (index.clustered) {
    sql += fmt::format("ALTER TABLE {} CLUSTER ON {};", Identifier(table), Identifier(name));
  }
  return sql;
}

void AddIndexesTo(Connection& connection, const Blueprint& table, Log& log) {
  const std::vector<StoredTable>& tree = table.definition->stored;
  TargetObjects objects(connection);
  // For each table, the target's name of each index of the source.
  std::vector<std::map<std::string, TableName>> built(tree.size());
  for (std::size_t place = 0; place < tree.size(); ++place) {
    const StoredTable& stored = tree[place];
    const TableName name = table.NameOf(stored.name);
    // The source may have gained a partition since the table was made.
    const std::optional<std::set<std::string>> parts = PartsOf(connection, name);
    if (!parts) {
      continue;
    }
    for (const StoredTable::Index& index : stored.indexes) {
      const std::string wanted = table.IndexNameOf(index.clause.name);
      if (const Prerequisite* const lacking = objects.Lacking(index.clause)) {
        std::string sql = IndexSql(index, name, wanted);
        sql.pop_back();
        WarnOfOmission(log, *lacking, sql);
        continue;
      }
      const TableName made{name.schema, EnsureIndex(connection, index, name, wanted, *parts)};
      built[place].emplace(index.clause.name, made);
      const auto parent = built[stored.parent].find(index.parent);
      if (parent != built[stored.parent].end()) {
        connection.Execute(fmt::format("ALTER INDEX {} ATTACH PARTITION {}",
                                       Identifier(parent->second), Identifier(made)));
      }
    }
    AddLateChecks(connection, stored, name, *parts, objects);
  }
}

}  // namespace trailgate::postgres
