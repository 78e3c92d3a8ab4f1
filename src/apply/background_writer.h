#pragma once

#include <future>
#include <optional>

#include "db/target.h"

namespace trailgate {

// Writes one plan on another thread while the caller builds the next. Every call first waits for
// the write that is under way, and throws its failure.
class BackgroundWriter : public Catalog {
 public:
  BackgroundWriter(Target& target, CheckpointKey key, Checkpoint stored);

  // With `commit`, the transaction ends there.
  void Write(WritePlan plan, std::optional<Checkpoint> commit);

  void Wait();

  // Returns false if the write is still under way after `timeout`.
  bool WaitFor(Milliseconds timeout);

  // Returns the last checkpoint that was committed.
  const Checkpoint& Rollback();

  std::vector<ListedTable> ListTables() override;
  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override;

 private:
  Target& target_;
  CheckpointKey key_;
  Checkpoint stored_;
  // Last, so that it is waited for before the rest is destroyed.
  std::future<void> writing_;
};

}  // namespace trailgate
