#include "connectors/sqlite/capture/stand_ins.h"

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "connectors/sqlite/capture/change_log.h"

namespace trailgate::sqlite {

std::int64_t MakeStandInTriggers(const Database& database) {
  std::optional<Transaction> looking;
  if (!database.InTransaction()) {
    looking.emplace(database, Transaction::Mode::kRead);
  }
  const std::int64_t version = database.SchemaVersion();
  // The copy for a table that has gone cannot be dropped, so no name is used twice.
  const std::string prefix = fmt::format("trailgate_at_{}_", version);
  std::vector<std::string> statements;
  for (Statement earlier(database,
                         "SELECT name FROM sqlite_temp_schema WHERE type = 'trigger' "
                         "AND name GLOB 'trailgate_at_*'");
       earlier.Next();) {
    statements.push_back("DROP TRIGGER IF EXISTS temp." + QuotedName(earlier.Text(0)));
  }
  for (Statement stored(
           database, "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' ORDER BY rowid");
       stored.Next();) {
    if (const std::string name = stored.Text(0); IsCaptureTrigger(name)) {
      std::string statement = stored.Text(1);
      statement.insert(statement.find(name), prefix);
      statements.push_back(statement.insert(statement.find(' '), " TEMP"));
    }
  }
  for (const std::string& statement : statements) {
    database.Execute(statement);
  }
  if (looking) {
    looking->Commit();
  }
  return version;
}

}  // namespace trailgate::sqlite
