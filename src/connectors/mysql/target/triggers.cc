#include "connectors/mysql/target/triggers.h"

#include <fmt/core.h>

#include "base/text.h"
#include "connectors/mysql/grants.h"
#include "connectors/mysql/target/table.h"

namespace trailgate::mysql {

bool CheckTriggers(Connection& connection, const TableName& table) {
  const Result result = connection.Execute(
      fmt::format("SELECT TRIGGER_NAME, ACTION_STATEMENT FROM information_schema.TRIGGERS "
                  "WHERE EVENT_OBJECT_SCHEMA = {} AND EVENT_OBJECT_TABLE = {}",
                  Literal(table.schema), Literal(table.name)));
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
  for (const ResultRow& row : result.Rows()) {
    if (LowerCase(row.Text("ACTION_STATEMENT")).find(kReplicatVariable) == std::string::npos) {
      throw Error(ErrorCode::kPermissionDenied,
                  fmt::format("the trigger {} on {} would repeat the source's work, and MySQL "
                              "cannot turn it off",
                              row.Text("TRIGGER_NAME"), ToString(table)),
                  fmt::format("drop it, or put its body inside IF {0} IS NULL THEN ... END IF; to "
                              "have it act on replicated rows, test {0} IS NOT NULL",
                              kReplicatVariable));
    }
  }
  return !result.Empty();
}

}  // namespace trailgate::mysql
