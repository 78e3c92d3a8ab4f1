#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/error.h"
#include "db/table_load.h"
#include "model/table_definition.h"

namespace trailgate {

// Makes, empties and finishes a target's tables around a load. Used by one thread at a time;
// several may work on different tables at once. Each call commits, and may be repeated after a
// crash.
class TableMaker {
 public:
  struct NewTable {
    std::shared_ptr<const TableDefinition> like;
    // As the target will store it.
    TableName name;
  };

  virtual ~TableMaker() = default;

  // As in Target.
  virtual void Mark(const std::string& /*mark*/) {}

  // Every reason why these could not be made, loaded or kept up by this login. Changes nothing.
  [[nodiscard]] virtual std::vector<Error> Problems(std::span<const NewTable> tables) = 0;

  // Those that are missing, with their schemas, types, sequences, defaults, checks and partitions.
  // What would slow a load is left for the next two.
  virtual void Create(std::span<const NewTable> tables) = 0;

  // Those that the table lacks, if it exists and is partitioned as its source is. Returns whether
  // it made any.
  virtual bool AddPartitions(const NewTable& /*table*/) { return false; }

  // Runs one statement of SchemaWriter::Render().
  virtual void Alter(const TableName& /*table*/, const std::string& /*sql*/) {}

  // Whether the server may spread the indexes that follow over several processes, which takes less
  // time but more work.
  virtual void AllowSpreading(bool /*is_allowed*/) {}

  // The keys and indexes that it lacks.
  virtual void AddIndexes(const NewTable& table) = 0;

  // The foreign keys that these lack. `copies` are all source tables that have a plain copy here;
  // a key that points at any other table is left out, and the log says so.
  virtual void AddForeignKeys(std::span<const NewTable> tables,
                              std::span<const TablePair> copies) = 0;

  // Checks the rows against the keys that it has just added, while others may write to the tables.
  virtual void ValidateForeignKeys() {}

  // The tables with a key to `parent` that their rows have not been checked against, and those that
  // they are partitions of.
  [[nodiscard]] virtual std::vector<TableName> UncheckedChildrenOf(const TableName& /*parent*/) {
    return {};
  }

  [[nodiscard]] virtual bool HasRows(const TableName& table) = 0;

  [[nodiscard]] virtual bool IsPartition(const TableName& /*table*/) { return false; }

  struct OwnRule {
    // Such as "check small".
    std::string name;
    // As in TableRead: it finds the source's rows that break the rule.
    std::string predicate;
  };

  // What the table demands of a row and its source does not, as far as the source can be asked.
  [[nodiscard]] virtual std::vector<OwnRule> OwnRulesOf(const NewTable& /*table*/) { return {}; }

  // A check that was never tried on a table's older rows would refuse them when they are loaded.
  // Between these two calls it lets all rows pass. The target itself remembers which are waived.
  virtual void WaiveUnprovenChecks(std::span<const TableName> /*tables*/) {}
  virtual void RestoreWaivedChecks(std::span<const TableName> /*tables*/) {}

  // Empties these and no others, firing no trigger or cascade, even if others point at them.
  virtual void Empty(std::span<const TableName> tables) = 0;

  // Those that exist, and the foreign keys that point at them.
  virtual void Drop(std::span<const TableName> tables) = 0;

  // Brings the planner's statistics up to date.
  virtual void Analyze(const TableName& table) = 0;
};

}  // namespace trailgate
