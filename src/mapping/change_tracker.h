#pragma once

#include <array>
#include <map>
#include <optional>

#include "expr/context.h"
#include "params/settings.h"

namespace trailgate {

// Follows a stream of records, for what expressions may ask of the process and the transaction.
class ChangeTracker {
 public:
  ChangeTracker(const GroupSettings& settings, DatabaseFacts database);
  ChangeTracker(const ChangeTracker&) = delete;
  ChangeTracker& operator=(const ChangeTracker&) = delete;

  [[nodiscard]] const ProcessFacts& Process() const { return process_; }

  // If an expression asks whether a change ends its transaction, moves a batch's last change to the
  // front of the next, where what follows it can be seen.
  void HoldBackLastChange(RecordBatch& batch);

  // Call for each record in turn, then read Place().
  void Note(const RecordBatch& batch, std::size_t index);
  void NoteOutput(std::size_t records) { output_ += records; }

  // Has no images.
  [[nodiscard]] ChangeContext& Place() { return place_; }

  // The stream starts again, between transactions.
  void Rewind() { held_.reset(); }

 private:
  using Counts = std::array<std::uint64_t, 5>;

  void ProvideFor(const TableRule& rule);
  void Count(const ListedTable& table, Statistic statistic);

  ProcessFacts process_;
  bool looks_ahead_ = false;
  bool counts_changes_ = false;
  ChangeContext place_;
  std::optional<Record> held_;
  Storage held_storage_;
  std::map<TableName, std::pair<ListedTable, Counts>> counts_;
  std::uint64_t output_ = 0;
};

}  // namespace trailgate
