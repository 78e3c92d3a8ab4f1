#include "manager/api/log_holds.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/spawn.h"
#include "base/stop.h"
#include "home/group.h"
#include "home/launch.h"
#include "home/status.h"

namespace trailgate::api {
namespace {

constexpr std::chrono::minutes kHoldLife{1};
constexpr std::chrono::seconds kPatienceOfScrape{2};
constexpr std::chrono::seconds kPatienceForSource{20};

pid_t SpawnShell(const std::string& command, const Descriptor& output) {
  return Spawn({ProgramPath(), "--home=.", "--json", "-c", command}, {.output = output.Get()});
}

// In a process of its own, since a group's SETENV must not reach Manager, nor what it launches.
// Manager's round reaps it.
std::string RunInShell(const std::string& command) {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw SystemError("create", "a pipe");
  }
  const Descriptor output(ends[0]);
  const pid_t pid = SpawnShell(command, Descriptor(ends[1]));
  absl::Cleanup give_up = [pid] { kill(pid, SIGKILL); };
  std::string said;
  std::array<char, 4096> buffer = {};
  for (const Deadline deadline(kPatienceForSource); !deadline.Passed();) {
    if (!WaitUntilReady(output.Get(), WaitFor::kInput, std::chrono::seconds(1))) {
      continue;
    }
    const ssize_t count = read(output.Get(), buffer.data(), buffer.size());
    if (count <= 0) {
      std::move(give_up).Cancel();
      break;
    }
    said.append(buffer.data(), count);
  }
  return said;
}

std::optional<std::uint64_t> AskLogHold(const Group& extract) {
  const nlohmann::json result =
      nlohmann::json::parse(RunInShell("INFO EXTRACT " + extract.name), nullptr, false);
  if (result.is_object()) {
    for (const nlohmann::json& view : result.at("views")) {
      if (view.at("view") == "log_hold") {
        return view.at("data").at("bytes").get<std::uint64_t>();
      }
    }
  }
  return std::nullopt;
}

LogHolds::ByGroup AskLogHolds() {
  LogHolds::ByGroup holds;
  for (const GroupStatus& listed : ListStatuses(GroupKind::kExtract)) {
    try {
      const std::optional<Group> group = FindGroup(listed.name);
      if (group && ReadsLog(*group)) {
        holds[listed.name] = AskLogHold(*group);
      }
    } catch (const Error&) {
      ThrowIfStopRequested();
      holds[listed.name] = std::nullopt;
    }
  }
  return holds;
}

}  // namespace

LogHolds::ByGroup LogHolds::Latest() {
  const std::scoped_lock lock(mutex_);
  const bool begins = !asking_.valid() && stale_.Passed();
  if (begins) {
    stale_ = Deadline(kHoldLife);
    asking_ = std::async(std::launch::async, AskLogHolds);
  }
  const auto patience = begins ? kPatienceOfScrape : std::chrono::seconds(0);
  if (asking_.valid() && asking_.wait_for(patience) == std::future_status::ready) {
    latest_ = asking_.get();
  }
  return latest_;
}

}  // namespace trailgate::api
