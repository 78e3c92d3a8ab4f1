#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "apply/connection_pool.h"
#include "apply/pace.h"
#include "apply/workers.h"
#include "apply/write_job.h"

namespace trailgate {

// Writes plans on other threads while the caller builds the next, and commits them in order.
//
// On a backlog, each batch takes a connection of its own. It starts at once on the rows that no
// batch under way touches, writes each of the others when the last batch that does has committed,
// and commits after all that came before it. So one checkpoint describes the target at every
// moment. A failure is thrown by every call that has to wait, until Rollback().
class BackgroundWriter : public Catalog {
 public:
  struct Setup {
    Committer committer;
    // The target's checkpoint.
    Checkpoint stored;
    Workers workers;
    Pace* pace = nullptr;
  };

  struct Commit {
    Checkpoint checkpoint;
    // Called on the thread that has committed it.
    std::function<void(const Checkpoint&)> done;
  };

  // How much a batch holds.
  struct Size {
    std::uint64_t operations = 0;
    // It is worth another connection, and its commit is durable only once a small one has followed.
    bool is_large = false;
  };

  BackgroundWriter(Target& target, Setup setup, Log& log);
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  ~BackgroundWriter() override;

  // Call once the first connection is set up, since its peers take after it.
  void OpenPeers();

  // With `commit`, the transaction ends there.
  void Write(WritePlan plan, std::optional<Commit> commit, Size size);

  // Whether a batch of so many changes should leave what follows to another connection.
  [[nodiscard]] bool IsEnough(std::uint64_t operations) const {
    return setup_.workers.is_parallel && operations >= setup_.pace->BatchOperations();
  }

  // Returns false if, after `timeout`, such a batch had still better grow than be written. For an
  // empty one, true means that all is written.
  bool WaitForRoom(Size size, Milliseconds timeout);

  // Until all is written.
  void Wait();

  // Both wait first. The caller may write through the first, until it next calls Write().
  [[nodiscard]] Target& Connection();
  [[nodiscard]] SqlSession& Session();

  // Returns the last checkpoint that was committed.
  const Checkpoint& Rollback();

  // How many of the last commits that were sent may yet fail.
  [[nodiscard]] std::size_t MostUnderWay() const { return setup_.workers.most_if_distant; }

  // It need not wait.
  Publisher* AsPublisher() override { return pool_.First().AsPublisher(); }
  std::vector<ListedTable> ListTables() override;
  TableName NameToMake(const TablePattern& name) override;
  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override;
  std::vector<std::shared_ptr<const TargetTable>> DescribeTogether(
      std::span<const TableName> names) override;

 private:
  struct UnderWay {
    std::shared_future<JobOutcome> outcome;
    const Target* connection = nullptr;
    std::optional<Checkpoint> commit;
    Pace::Work size;
    bool has_overlapped = false;
    std::size_t bytes = 0;
    bool has_footprint = false;
  };

  [[nodiscard]] bool MayOverlap() const;
  // How many jobs may go on beside one more that has a footprint.
  [[nodiscard]] std::size_t RoomBeside();
  [[nodiscard]] Target& FreeConnection();
  void WaitUntilAtMost(std::size_t jobs);
  void EndOldest();

  Setup setup_;
  SilentLog silent_log_;
  // Only a parallel Replicat tells how its connections fare.
  Log& log_;
  ConnectionPool pool_;
  Footprints footprints_;
  BatchNumber last_number_ = 0;
  // It is on the first connection, and nothing else is under way.
  bool transaction_open_ = false;
  std::deque<UnderWay> jobs_;
  // A caller may take it for the answer to its own question, and go on without the lost batches.
  std::exception_ptr failure_;
};

}  // namespace trailgate
