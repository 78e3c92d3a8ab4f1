#pragma once

#include <memory>
#include <string>
#include <vector>

#include "db/database_facts.h"
#include "model/position.h"
#include "model/schema.h"
#include "model/table_selection.h"

namespace trailgate {

struct TableLogging {
  TableName table;
  // The source's own words for how much is logged, such as "REPLICA IDENTITY set to FULL".
  std::string level;
};

// Prepares a source database for capture. Nothing here makes an application's statement fail, or
// wait more than a moment. Every call may be repeated.
class CaptureSetup {
 public:
  virtual ~CaptureSetup() = default;

  // Has the source log the selected tables, and later ones that a wildcard matches if the login
  // has the rights. Never lowers a table's level. Throws if a table named in full is missing.
  virtual std::vector<TableLogging> EnableLogging(const TableSelection& tables) = 0;

  // The selected tables as Extract would describe them now, partitions under their table's name.
  // One that is not being logged is shown as it would be. Changes nothing.
  [[nodiscard]] virtual std::vector<std::shared_ptr<const TableSchema>> DescribeTables(
      const TableSelection& tables) = 0;

  [[nodiscard]] virtual DatabaseFacts Facts() = 0;

  // Returns the tables that were being logged.
  virtual std::vector<TableName> DisableLogging(const TablePattern& tables) = 0;

  // Has the source keep its log for the reader called `registration`, and returns the present
  // position: every transaction that commits after this call can be read from there.
  virtual SourcePosition Register(const std::string& registration) = 0;

  // Lets the source discard that log. Returns false if nothing was registered.
  virtual bool Unregister(const std::string& registration) = 0;
};

}  // namespace trailgate
