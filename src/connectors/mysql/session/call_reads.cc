#include "connectors/mysql/session/call_reads.h"

#include <fmt/format.h>

#include <set>

namespace trailgate::mysql {

std::optional<std::vector<TableName>> TablesRead(Connection& connection,
                                                 const std::vector<sql::SqlToken>& tokens) {
  std::set<std::string> names = {"''"};
  for (const sql::SqlToken& token : tokens) {
    // The server runs what stands in such a comment, and we have not looked into it.
    if (token.IsOneOf({"call", "insert", "update", "delete", "replace", "do"}) ||
        token.gap.find('!') != std::string_view::npos) {
      return std::nullopt;
    }
    if (token.IsName()) {
      names.insert(fmt::format("LOWER({})", Literal(token.Name())));
    }
  }
  const std::string list = fmt::format("{}", fmt::join(names, ", "));
  const std::string routines = fmt::format(
      "SELECT 1 FROM information_schema.ROUTINES WHERE LOWER(ROUTINE_NAME) IN ({}) "
      "AND ROUTINE_SCHEMA <> 'sys'",
      list);
  if (!connection.Execute(routines).Empty()) {
    return std::nullopt;
  }
  const Result result = connection.Execute(
      fmt::format("SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE FROM information_schema.TABLES "
                  "WHERE LOWER(TABLE_NAME) IN ({}) AND TABLE_SCHEMA NOT IN "
                  "('sys', 'mysql', 'information_schema', 'performance_schema')",
                  list));
  std::vector<TableName> tables;
  for (const ResultRow& row : result.Rows()) {
    if (row.Text("TABLE_TYPE") == "VIEW" || row.Text("TABLE_TYPE") == "SEQUENCE") {
      return std::nullopt;
    }
    tables.push_back({row.Text("TABLE_SCHEMA"), row.Text("TABLE_NAME")});
  }
  return tables;
}

}  // namespace trailgate::mysql
