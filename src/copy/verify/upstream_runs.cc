#include "copy/verify/upstream_runs.h"

#include <fmt/core.h>

#include "base/stop.h"
#include "home/launch.h"
#include "home/status_file.h"

namespace trailgate::verify {
namespace {

constexpr std::chrono::minutes kUpstreamPatience{1};
constexpr Milliseconds kUpstreamPoll{20};

Error NotCaughtUp(const std::string& group, const std::string& reason) {
  return {ErrorCode::kUnavailable, fmt::format("EXTRACT {} did not catch up: {}", group, reason),
          fmt::format("see VIEW REPORT {}", group)};
}

void AwaitEndOfRun(const std::string& group) {
  Deadline patience(kUpstreamPatience);
  Status status = ReadStatus(group);
  const std::uint32_t run = status.run;
  while (IsAlive(status) && status.run == run) {
    if (patience.Passed()) {
      throw NotCaughtUp(group, "it is still running, and has got no further for a minute");
    }
    Sleep(kUpstreamPoll);
    const Csn before = status.progress.csn;
    status = ReadStatus(group);
    if (status.progress.csn != before) {
      patience = Deadline(kUpstreamPatience);
    }
  }
  if (status.state == RunState::kAbended) {
    throw NotCaughtUp(group, status.detail);
  }
}

}  // namespace

void RunStoppedUpstream(const Feed& feed, Log& log) {
  for (const Stage& stage : feed.upstream) {
    const std::string& group = stage.group.name;
    if (!IsAlive(ReadStatus(group))) {
      log.Info(fmt::format("EXTRACT {} is not running. Running it until it has caught up.", group));
      Launch({group, "--until-caught-up"});
      AwaitEndOfRun(group);
    }
  }
}

}  // namespace trailgate::verify
