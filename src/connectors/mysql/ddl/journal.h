#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/target/own_table.h"
#include "connectors/sql/change_translator.h"

namespace trailgate::mysql {

// MySQL commits each schema change by itself, and so never together with a checkpoint. This table
// beside the checkpoints has each Replicat's latest change, and how far that has got.
class DdlJournal {
 public:
  struct Entry {
    // Targets store these numbers.
    enum class State : std::uint8_t { kUnderWay = 1, kFinished = 2, kUndoing = 3, kRefused = 4 };

    SchemaWriter::Place place;
    State state = State::kUnderWay;
    // The checkpoint's CSN at the time. No later change up to this one is to be made again.
    Csn since = 0;
    // Those that are left. The first may have run.
    std::vector<sql::DdlStatement> statements;
    // Of the first one's table just before it was started. Empty if it has not been.
    std::string digest;
    // What takes back those that have run, in the order to run it in.
    std::vector<sql::DdlStatement> undoing;

    // Whether a change at `other` has been dealt with.
    [[nodiscard]] bool Covers(const SchemaWriter::Place& other) const;
  };

  static constexpr Csn kAll = UINT64_MAX;

  DdlJournal(Connection& connection, const TableName& checkpoint_table);

  [[nodiscard]] std::optional<Entry> Read(const CheckpointKey& key) const;
  // Commits.
  void Write(const CheckpointKey& key, const Entry& entry) const;

  // Deletes the entry, unless it is of a change after `csn`.
  void Forget(const CheckpointKey& key, Csn csn) const;
  void DropIfEmpty() const { table_.DropIfEmpty(); }

 private:
  OwnTable table_;
};

}  // namespace trailgate::mysql
