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
  [[nodiscard]] const TableLoads& All() const { return loads_; }
  [[nodiscard]] const CutOffs& Cuts() const { return cut_offs_; }

  // Whether the loads of other source tables have gone to the same target.
  [[nodiscard]] bool IsShared(const TablePair& pair) const;

  // Keeps loaders out until the transaction ends. Returns false if one is at work.
  [[nodiscard]] bool TryToLock();

  void Write(Target& target, std::span<const TablePair> ended, std::span<const TableLoad> loads);

  // For when the target may have other records: after a rollback, or a loader's work.
  void ReadAgain(Target& target);

  // If so, call Committed() after the next commit of a whole transaction.
  [[nodiscard]] bool AwaitsCommit() const { return earlier_ || lock_; }
  void Committed();

  // Whether schema changes have left tables to be loaded since the last call.
  [[nodiscard]] bool TakeNews();

 private:
  void Note(const TableLoad& load);
  void Forget(const TablePair& pair);

  CheckpointKey key_;
  bool loads_new_tables_;
  TableLoads loads_;
  CutOffs cut_offs_;
  // The records as they were before this transaction, once it has written any.
  std::optional<TableLoads> earlier_;
  std::optional<File> lock_;
  bool has_news_ = false;
};

// The last transaction of the pair that Replicat passes over.
[[nodiscard]] Csn CutOffOf(const TableLoad& load, bool loads_new_tables);

}  // namespace trailgate
