#include "apply/background_writer.h"

#include <utility>

#include "apply/refused_write.h"

namespace trailgate {
namespace {

// The earlier job may be queued behind somebody who waits for the later one's locks. The database
// cannot see that cycle, so the later job gives way after this long.
constexpr std::chrono::seconds kLongestOverlap{10};

}  // namespace

BackgroundWriter::BackgroundWriter(Target& target, Committer committer, Checkpoint stored,
                                   bool may_open_peer)
    : current_(&target),
      peer_tried_(!may_open_peer),
      committer_(std::move(committer)),
      stored_(std::move(stored)) {}

void BackgroundWriter::Write(WritePlan plan, std::optional<Commit> commit, bool is_large) {
  const bool is_whole = commit && !transaction_open_;
  const bool overlaps = CanOverlap(is_large && is_whole);
  const std::optional<Footprint> earlier = std::exchange(footprint_, std::nullopt);
  std::optional<Footprint> footprint;
  if (is_large && is_whole) {
    footprint.emplace(plan);
  }
  Job job{.commit = std::move(commit), .lazy = is_large};
  if (overlaps && earlier) {
    job.early = earlier->TakeIndependent(plan);
    job.earlier = jobs_.back();
  }
  WaitUntilAtMost(overlaps ? 1 : 0);
  if (overlaps) {
    std::swap(current_, other_);
  }
  job.target = current_;
  job.plan = std::move(plan);
  transaction_open_ = !job.commit;
  footprint_ = std::move(footprint);
  // The job is moved into the call, so that its memory is freed as soon as it ends.
  const auto run = [this](Job&& given) { Run(Job(std::move(given))); };
  jobs_.push_back(std::async(std::launch::async, run, std::move(job)).share());
}

bool BackgroundWriter::WaitForRoom(bool is_large, Milliseconds timeout) {
  const std::size_t allowed = CanOverlap(is_large && !transaction_open_) ? 1 : 0;
  if (jobs_.size() > allowed &&
      jobs_[jobs_.size() - allowed - 1].wait_for(timeout) != std::future_status::ready) {
    return false;
  }
  WaitUntilAtMost(allowed);
  return true;
}

void BackgroundWriter::Wait() {
  WaitUntilAtMost(0);
}

Target& BackgroundWriter::Connection() {
  Wait();
  transaction_open_ = true;
  footprint_.reset();
  return *current_;
}

SqlSession& BackgroundWriter::Session() {
  Wait();
  return current_->Session();
}

const Checkpoint& BackgroundWriter::Rollback() {
  Wait();
  transaction_open_ = false;
  footprint_.reset();
  current_->Rollback();
  if (other_ != nullptr) {
    other_->Rollback();
  }
  return stored_;
}

std::vector<ListedTable> BackgroundWriter::ListTables() {
  Wait();
  return current_->ListTables();
}

TableName BackgroundWriter::NameToMake(const TablePattern& name) {
  Wait();
  return current_->NameToMake(name);
}

std::shared_ptr<const TargetTable> BackgroundWriter::DescribeTable(const TableName& name) {
  Wait();
  return current_->DescribeTable(name);
}

bool BackgroundWriter::CanOverlap(bool is_large) {
  if (!is_large || !footprint_ || jobs_.empty()) {
    return false;
  }
  if (!std::exchange(peer_tried_, true)) {
    peer_ = current_->OpenPeer();
    other_ = peer_.get();
  }
  return other_ != nullptr;
}

void BackgroundWriter::WaitUntilAtMost(std::size_t jobs) {
  while (jobs_.size() > jobs) {
    try {
      jobs_.front().get();
    } catch (...) {
      // A later job fails with it.
      for (const std::shared_future<void>& job : std::exchange(jobs_, {})) {
        job.wait();
      }
      throw;
    }
    jobs_.pop_front();
  }
}

void BackgroundWriter::Run(const Job& job) {
  Target& target = *job.target;
  try {
    if (job.earlier.valid()) {
      const std::optional<Refusal> refusal = target.Write(job.early);
      if (refusal || job.earlier.wait_for(kLongestOverlap) != std::future_status::ready) {
        target.Rollback();
        job.earlier.get();
        WriteOrThrow(target, job.early);
      }
      job.earlier.get();
    }
    WriteOrThrow(target, job.plan);
    if (job.commit) {
      if (job.lazy) {
        target.AllowLazyCommit();
      }
      committer_(target, stored_, job.commit->checkpoint);
      stored_ = job.commit->checkpoint;
      job.commit->done(stored_);
    }
  } catch (const Error& error) {
    // The other job may be waiting for this one's locks.
    if (error.Code() != ErrorCode::kUnavailable && error.Code() != ErrorCode::kStopped) {
      target.Rollback();
    }
    throw;
  }
}

}  // namespace trailgate
