#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/table_directory.h"

namespace trailgate::postgres {

// Adds and removes the triggers of user_log.h.
class UserTriggers {
 public:
  // `patience`: how long to keep trying for a table's lock.
  UserTriggers(Connection& connection, const TableDirectory& directory,
               std::chrono::seconds patience);

  // Tables that `pattern` matches, now or later, are to record their users.
  void AddRule(const TablePattern& pattern);

  // Gives these tables and their partitions the triggers that they should have, and lack. One
  // failure does not hold back the rest, and the first is thrown.
  void Complete(const std::vector<Oid>& tables);

  // Undoes both.
  void Remove(const TablePattern& pattern, const std::vector<Oid>& tables);

 private:
  void CreateLog();
  [[nodiscard]] std::vector<std::string> RuleTables();
  void RunSteps(const std::string& query);
  void RunStep(const SourceTable& table, const std::string& statements);

  Connection& connection_;
  const TableDirectory& directory_;
  std::chrono::seconds patience_;
  std::optional<std::string> schema_;
};

}  // namespace trailgate::postgres
