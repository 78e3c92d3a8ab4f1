#include "connectors/mysql/target/triggers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/grants.h"
#include "connectors/mysql/target/table.h"
#include "connectors/sql/trigger_text.h"

namespace trailgate::mysql {
namespace {

// Whether all of the body stands in one IF that is false for Replicat.
bool SkipsReplicat(const std::string& body) try {
  std::string words;
  for (const sql::SqlToken& token : sql::Tokenize(body, kSqlDialect, {})) {
    words += token.kind == sql::SqlToken::Kind::kString ? "'' " : LowerCase(token.text) + ' ';
  }
  const std::string test = fmt::format("if @ {} is null then ", kReplicatVariable.substr(1));
  const bool is_block = words.starts_with("begin ");
  const std::size_t first_end = words.find(" end if ");
  return words.starts_with(is_block ? "begin " + test : test) && first_end != std::string::npos &&
         words.substr(first_end) == (is_block ? " end if ; end " : " end if ") &&
         words.find(" else") == std::string::npos && body.find("/*") == std::string::npos;
} catch (const Error&) {
  return false;  // it was written under other rules for quotes
}

}  // namespace

std::vector<std::string> CheckTriggers(Connection& connection, const TableName& table) {
  const Result result = ListTriggers(connection, table);
  // To a login without the privilege, MySQL shows no trigger, and MariaDB none of its text.
  const bool may_be_hidden =
      result.Empty() ? !connection.IsMariaDb() : result.First().Text("ACTION_STATEMENT").empty();
  if (may_be_hidden && !HasPrivilege(connection, "TRIGGER", table)) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("user {} may not see whether triggers on {} would repeat the source's "
                            "work",
                            connection.Facts().user, ToString(table)),
                WriterGrant(connection, table));
  }
  std::vector<std::string> bodies;
  for (const ResultRow& row : result.Rows()) {
    const std::string& body = bodies.emplace_back(row.Text("ACTION_STATEMENT"));
    if (LowerCase(body).find(kReplicatVariable) == std::string::npos) {
      throw Error(ErrorCode::kPermissionDenied,
                  fmt::format("the trigger {} on {} would repeat the source's work, and MySQL "
                              "cannot turn it off",
                              row.Text("TRIGGER_NAME"), ToString(table)),
                  fmt::format("drop it, or put its body inside IF {0} IS NULL THEN ... END IF; to "
                              "have it act on replicated rows, test {0} IS NOT NULL",
                              kReplicatVariable));
    }
  }
  return bodies;
}

void DescribeTriggers(Connection& connection, TargetTable& described) {
  const std::vector<std::string> bodies = CheckTriggers(connection, described.name);
  described.has_live_triggers = !bodies.empty();
  described.triggers_keep_to_their_row = std::ranges::all_of(bodies, [&](const std::string& body) {
    return SkipsReplicat(body) || sql::KeepsToItsRow(body, kSqlDialect, described);
  });
}

}  // namespace trailgate::mysql
