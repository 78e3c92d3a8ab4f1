#include "connectors/mysql/grants.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/sql/tokens.h"

namespace trailgate::mysql {
namespace {

// `scope` starts with *.*, `pattern`.* or `database`.`table`.
bool ScopeCovers(Connection& connection, std::span<const sql::SqlToken> scope,
                 const TableName& table) {
  if (scope.size() < 3 || !scope[1].Is(".")) {
    return false;
  }
  if (scope[0].Is("*")) {
    return true;
  }
  if (!scope[2].Is("*")) {
    return scope[0].Name() == table.schema && scope[2].Name() == table.name;
  }
  const std::string test = fmt::format("SELECT {} LIKE {} COLLATE utf8mb4_bin AS covers",
                                       Literal(table.schema), Literal(scope[0].Name()));
  return connection.Execute(test).First().Flag("covers");
}

}  // namespace

// The catalog's own lists leave out what comes through roles.
bool HasPrivilege(Connection& connection, std::string_view privilege, const TableName& table) {
  const Result result = connection.Execute("SHOW GRANTS");
  for (const ResultRow& row : result.Rows()) {
    const std::vector<sql::SqlToken> tokens = sql::Tokenize(row.At(0).Text(), kSqlDialect, {});
    const auto on = std::ranges::find(tokens, "ON", &sql::SqlToken::text);
    if (on == tokens.end() || !tokens[0].Is("grant")) {
      continue;
    }
    bool is_listed = tokens[1].Is("all");
    for (auto word = tokens.begin() + 1; word != on; ++word) {
      is_listed |=
          word->Is(privilege) && word[-1].IsOneOf({"grant", ","}) && word[1].IsOneOf({",", "on"});
    }
    if (is_listed && ScopeCovers(connection, {on + 1, tokens.end()}, table)) {
      return true;
    }
  }
  return false;
}

std::string GrantSql(Connection& connection, std::string_view privileges, std::string_view scope) {
  const std::string account = connection.Execute("SELECT CURRENT_USER() AS u").First().Text("u");
  const std::size_t at = account.rfind('@');
  return fmt::format("GRANT {} ON {} TO {}@{}", privileges, scope, Literal(account.substr(0, at)),
                     Literal(account.substr(at + 1)));
}

}  // namespace trailgate::mysql
