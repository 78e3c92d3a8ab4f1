#pragma once

#include <map>
#include <optional>
#include <span>

#include "base/file.h"
#include "db/target.h"
#include "mapping/cut_offs.h"

namespace trailgate {

// A Replicat's records of loads, which its schema changes alter as part of their transactions.
class LoadBook {
 public:
  LoadBook(CheckpointKey key, std::span<const TableLoad> loads, CutOffs cut_offs,
           bool loads_new_tables);

  // Null if there is none.
  [[nodiscard]] const TableLoad* Find(const TablePair& pair) const;
  [[nodiscard]] const TableLoads& All() const { return state_.loads; }
  [[nodiscard]] const CutOffs& Cuts() const { return state_.cut_offs; }

  // Whether the loads of other source tables have gone to the same target.
  [[nodiscard]] bool IsShared(const TablePair& pair) const;

  // Keeps loaders out until the transaction ends. Returns false if one is at work.
  [[nodiscard]] bool TryToLock();

  void Write(Target& target, std::span<const TablePair> ended, std::span<const TableLoad> loads);

  // If so, call one of the next two when the transaction has ended.
  [[nodiscard]] bool AwaitsCommit() const { return committed_ || lock_; }
  void Committed();
  void RolledBack();

  // Whether tables have come to need a load since the last call.
  [[nodiscard]] bool TakeNews();

 private:
  struct State {
    TableLoads loads;
    CutOffs cut_offs;
  };

  CheckpointKey key_;
  bool loads_new_tables_;
  State state_;
  // Set once `state_` differs from it.
  std::optional<State> committed_;
  std::optional<File> lock_;
  bool has_news_ = false;
};

// The last transaction of the pair that Replicat passes over.
[[nodiscard]] Csn CutOffOf(const TableLoad& load, bool loads_new_tables);

}  // namespace trailgate
