#pragma once

#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "apply/footprint.h"
#include "db/target.h"

namespace trailgate {

// Writes plans on other threads while the caller builds the next, and commits them in order.
//
// On a backlog, a second connection starts on a large plan's independent rows while the first is
// still busy with the plan before. It writes the rest, and commits, once that one has committed.
// A failure is thrown by the next call that has to wait.
class BackgroundWriter : public Catalog {
 public:
  struct Commit {
    Checkpoint checkpoint;
    // Called on the thread that has committed it.
    std::function<void(const Checkpoint&)> done;
  };

  // Commits a target's writes, and records that they lead from the first checkpoint to the second.
  using Committer = std::function<void(Target&, const Checkpoint&, const Checkpoint&)>;

  BackgroundWriter(Target& target, Committer committer, Checkpoint stored, bool may_open_peer);

  // With `commit`, the transaction ends there. `is_large`: it is worth a second connection, and its
  // commit is durable only once a small one has followed.
  void Write(WritePlan plan, std::optional<Commit> commit, bool is_large);

  // Returns false if Write() would still have to wait after `timeout`.
  bool WaitForRoom(bool is_large, Milliseconds timeout);

  // Until all is written.
  void Wait();

  // Both wait first. The caller may write through the first, until it next calls Write().
  [[nodiscard]] Target& Connection();
  [[nodiscard]] SqlSession& Session();

  // Returns the last checkpoint that was committed.
  const Checkpoint& Rollback();

  // It need not wait.
  Publisher* AsPublisher() override { return current_->AsPublisher(); }
  std::vector<ListedTable> ListTables() override;
  TableName NameToMake(const TablePattern& name) override;
  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override;

 private:
  struct Job {
    Target* target = nullptr;
    // May be written before `earlier` has committed.
    WritePlan early;
    std::shared_future<void> earlier;
    WritePlan plan;
    std::optional<Commit> commit;
    bool lazy = false;
  };

  [[nodiscard]] bool CanOverlap(bool is_large);
  void WaitUntilAtMost(std::size_t jobs);
  void Run(const Job& job);

  // The connection of the latest job, and the other one.
  Target* current_;
  Target* other_ = nullptr;
  std::unique_ptr<Target> peer_;
  bool peer_tried_;
  Committer committer_;
  Checkpoint stored_;
  bool transaction_open_ = false;
  // Set if the latest job is a large one, and a whole transaction.
  std::optional<Footprint> footprint_;
  // Last, so that they are waited for before the rest is destroyed.
  std::deque<std::shared_future<void>> jobs_;
};

}  // namespace trailgate
