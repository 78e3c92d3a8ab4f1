#include "apply/background_writer.h"

#include <utility>

#include "apply/refused_write.h"

namespace trailgate {

BackgroundWriter::BackgroundWriter(Target& target, CheckpointKey key, Checkpoint stored)
    : target_(target), key_(std::move(key)), stored_(std::move(stored)) {}

void BackgroundWriter::Write(WritePlan plan, std::optional<Checkpoint> commit) {
  Wait();
  const auto write = [this](const WritePlan& owned, const std::optional<Checkpoint>& next) {
    if (const std::optional<Refusal> refusal = target_.Write(owned)) {
      throw RefusedWrite(owned, *refusal);
    }
    if (next) {
      target_.Commit(key_, stored_, *next);
      stored_ = *next;
    }
  };
  writing_ = std::async(std::launch::async, write, std::move(plan), std::move(commit));
}

void BackgroundWriter::Wait() {
  if (writing_.valid()) {
    writing_.get();
  }
}

bool BackgroundWriter::WaitFor(Milliseconds timeout) {
  if (writing_.valid() && writing_.wait_for(timeout) != std::future_status::ready) {
    return false;
  }
  Wait();
  return true;
}

const Checkpoint& BackgroundWriter::Rollback() {
  Wait();
  target_.Rollback();
  return stored_;
}

std::vector<ListedTable> BackgroundWriter::ListTables() {
  Wait();
  return target_.ListTables();
}

std::shared_ptr<const TargetTable> BackgroundWriter::DescribeTable(const TableName& name) {
  Wait();
  return target_.DescribeTable(name);
}

}  // namespace trailgate
