#include "apply/background_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace trailgate {
namespace {

constexpr std::size_t kMostBytesUnderWay = std::size_t{64} << 20;
// Each step of growth costs the round trips of a login.
constexpr std::size_t kFewestToGrowTo = 4;

// Its stages may come to as many steps and values again, and its connection copies the text.
std::size_t BytesOf(const WritePlan& plan) {
  return 2 * (plan.storage.Bytes() + (plan.values.size() * sizeof(Value)) +
              (plan.steps.size() * sizeof(WriteStep)));
}

}  // namespace

BackgroundWriter::BackgroundWriter(Target& target, Setup setup, Log& log)
    : setup_(std::move(setup)),
      log_(setup_.workers.is_parallel ? log : silent_log_),
      pool_(target),
      footprints_(log_) {}

BackgroundWriter::~BackgroundWriter() {
  for (const UnderWay& job : jobs_) {
    job.outcome.wait();
  }
  try {
    for (const UnderWay& job : jobs_) {
      setup_.pace->Note(job.outcome.get(), job.size, job.has_overlapped);
    }
    setup_.pace->Report(log_);
  } catch (const std::exception&) {
    return;  // only the figures are lost
  }
}

void BackgroundWriter::OpenPeers() {
  Workers& workers = setup_.workers;
  if (!workers.is_parallel) {
    return;
  }
  pool_.GrowTo(std::max<std::size_t>(workers.fewest, 2));
  const std::size_t count = pool_.Settled().size();
  if (!pool_.WasDeclined()) {
    log_.Info(fmt::format("Writing on {}{} connections.", count < workers.most ? "up to " : "",
                          workers.most));
  } else if (count > 1) {
    log_.Warning(fmt::format("Writing on {} connections, as the target allows no more.", count));
  } else {
    workers.is_parallel = false;
    log_.Warning(
        "Writing on one connection. SQLite, Kafka and files take one writer. So does a server "
        "after a standalone SQLEXEC, at its limit of connections, or while it logs statements.");
  }
}

void BackgroundWriter::Write(WritePlan plan, std::optional<Commit> commit, Size size) {
  const Workers& workers = setup_.workers;
  const bool is_whole = commit && !transaction_open_;
  UnderWay sent{
      .size = {size.operations, is_whole},
      .bytes = BytesOf(plan),
      .has_footprint = is_whole && (size.is_large || workers.is_parallel) && MayOverlap()};
  const std::size_t room = sent.has_footprint ? RoomBeside() : 0;
  WriteJob job{.number = ++last_number_};
  if (sent.has_footprint) {
    const bool is_cautious =
        !workers.is_parallel || workers.must_see_refusals || setup_.pace->IsCautious();
    const BatchNumber starts_after = job.number - 1 - std::min(room, jobs_.size());
    job.stages =
        footprints_.Add(plan, {job.number, starts_after, {is_cautious, workers.is_parallel}});
  }
  WaitUntilAtMost(room);

  job.target = &FreeConnection();
  job.plan = std::move(plan);
  Checkpoint expected = setup_.stored;
  for (const UnderWay& earlier : jobs_) {
    job.earlier.push_back(earlier.outcome);
    expected = earlier.commit.value_or(expected);
  }
  if (commit) {
    sent.commit = commit->checkpoint;
    job.ending = {&setup_.committer, expected, commit->checkpoint, size.is_large,
                  std::move(commit->done)};
  }
  transaction_open_ = !commit;
  sent.connection = job.target;
  sent.has_overlapped = !jobs_.empty();
  // The job is moved into the call, so that its memory is freed as soon as it ends.
  sent.outcome = std::async(std::launch::async, RunJob, std::move(job)).share();
  jobs_.push_back(std::move(sent));
}

bool BackgroundWriter::WaitForRoom(Size size, Milliseconds timeout) {
  const bool is_worth_a_connection =
      size.is_large || (size.operations > 0 && IsEnough(4 * size.operations));
  const std::size_t room = is_worth_a_connection && MayOverlap() ? RoomBeside() : 0;
  if (jobs_.size() > room &&
      jobs_[jobs_.size() - room - 1].outcome.wait_for(timeout) != std::future_status::ready) {
    return false;
  }
  WaitUntilAtMost(room);
  return true;
}

void BackgroundWriter::Wait() {
  WaitUntilAtMost(0);
}

Target& BackgroundWriter::Connection() {
  Wait();
  transaction_open_ = true;
  return pool_.First();
}

SqlSession& BackgroundWriter::Session() {
  Wait();
  // Opening a peer asks the session what it has run.
  pool_.Settled();
  return pool_.First().Session();
}

const Checkpoint& BackgroundWriter::Rollback() {
  failure_ = nullptr;
  Wait();
  transaction_open_ = false;
  for (Target* const connection : pool_.Ready()) {
    connection->Rollback();
  }
  return setup_.stored;
}

std::vector<ListedTable> BackgroundWriter::ListTables() {
  Wait();
  return pool_.First().ListTables();
}

TableName BackgroundWriter::NameToMake(const TablePattern& name) {
  Wait();
  return pool_.First().NameToMake(name);
}

std::shared_ptr<const TargetTable> BackgroundWriter::DescribeTable(const TableName& name) {
  Wait();
  return pool_.First().DescribeTable(name);
}

std::vector<std::shared_ptr<const TargetTable>> BackgroundWriter::DescribeTogether(
    std::span<const TableName> names) {
  Wait();
  return pool_.First().DescribeTogether(names);
}

bool BackgroundWriter::MayOverlap() const {
  return !transaction_open_ && setup_.workers.most > 1 && !pool_.IsOnlyOne() &&
         !setup_.pace->IsTakingTurns();
}

std::size_t BackgroundWriter::RoomBeside() {
  while (!jobs_.empty() &&
         jobs_.front().outcome.wait_for(Milliseconds(0)) == std::future_status::ready) {
    EndOldest();
  }
  const Workers& workers = setup_.workers;
  const std::size_t connections = pool_.Ready().size();
  // The batch after this one would find none free.
  if (jobs_.size() + 1 >= connections) {
    const std::size_t most = setup_.pace->IsDistant() ? workers.most_if_distant : workers.most;
    pool_.GrowTo(std::min(std::max(2 * connections, kFewestToGrowTo), most));
  }
  std::size_t room = 0;
  std::size_t bytes = 0;
  for (auto job = jobs_.rbegin(); job != jobs_.rend() && room + 1 < connections; ++job, ++room) {
    bytes += job->bytes;
    if (!job->has_footprint || bytes > kMostBytesUnderWay) {
      break;
    }
  }
  return room;
}

Target& BackgroundWriter::FreeConnection() {
  return **std::ranges::find_if(pool_.Ready(), [&](const Target* connection) {
    return std::ranges::count(jobs_, connection, &UnderWay::connection) == 0;
  });
}

void BackgroundWriter::WaitUntilAtMost(std::size_t jobs) {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  while (jobs_.size() > jobs) {
    EndOldest();
  }
}

void BackgroundWriter::EndOldest() {
  const UnderWay job = std::move(jobs_.front());
  jobs_.pop_front();
  try {
    setup_.pace->Note(job.outcome.get(), job.size, job.has_overlapped);
  } catch (const Error& error) {
    // The target may have broken a deadlock between two of them.
    if (error.Code() == ErrorCode::kUnavailable && (job.has_overlapped || !jobs_.empty())) {
      setup_.pace->TakeTurns();
    }
    failure_ = std::current_exception();
    // The later ones fail with it.
    for (const UnderWay& later : std::exchange(jobs_, {})) {
      later.outcome.wait();
    }
    throw;
  }
  setup_.stored = job.commit.value_or(setup_.stored);
  setup_.pace->ReportIfDue(log_);
}

}  // namespace trailgate
