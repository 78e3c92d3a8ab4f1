#pragma once

#include <span>
#include <string>
#include <vector>

#include "connectors/postgres/table_directory.h"

namespace trailgate::postgres {

// A trigger on each table refuses every statement that writes, unless its session is a Target's.
// Revoked rights would not stop an owner, and a read-only default would not stop open sessions.
// The methods are those of Switchover.
class WriteBlock {
 public:
  WriteBlock(Connection& connection, std::span<const TableName> tables);

  [[nodiscard]] std::vector<Error> Problems();
  void Raise();
  bool Lift();
  [[nodiscard]] std::vector<std::string> OpenWriters();

 private:
  // Gives `id`, and tgenabled as `state`, which is empty where there is no trigger.
  [[nodiscard]] Result Triggers();

  Connection& connection_;
  TableDirectory directory_;
  std::string ids_;
};

}  // namespace trailgate::postgres
