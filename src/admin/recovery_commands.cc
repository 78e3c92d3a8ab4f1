#include "admin/recovery_commands.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>

#include "admin/chosen_groups.h"
#include "admin/command_text.h"
#include "admin/failure_view.h"
#include "admin/start_commands.h"
#include "base/file.h"
#include "base/stop.h"
#include "home/abend_note.h"
#include "home/layout.h"
#include "home/requests.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kOutcomePatience{15};
constexpr Milliseconds kOutcomePoll{20};

std::optional<Csn> CsnStuckAt(const Group& group, const Status& status) {
  const std::optional<Abend> abend = ReadAbend(group, status);
  return abend && abend->stuck ? std::optional(abend->stuck->csn) : std::nullopt;
}

// Two commands at once would both find it abended, and both be recorded as having skipped.
// Brings the group's status up to date.
[[nodiscard]] File ClaimAbended(GroupStatus& group) {
  File claim(WithFolder(GroupPath(kProcessFolder, group.name, ".recovery")), O_RDWR | O_CREAT);
  if (!claim.TryLock()) {
    throw Error(ErrorCode::kInUse,
                fmt::format("another RETRY or SKIP of {} is under way", TitleOf(group)),
                fmt::format("INFO {} shows how it goes", group.name));
  }
  group.status = ReadStatus(group.name);
  if (group.status.state != RunState::kAbended) {
    throw Error(
        ErrorCode::kInUse,
        fmt::format("{} is {}, and not ABENDED", TitleOf(group), ToString(group.status.state)),
        fmt::format("INFO {} shows where it stands", group.name));
  }
  return claim;
}

// Until the new run has got past that transaction, has ended, or is taking long.
Status AwaitOutcome(const std::string& name, std::optional<Csn> stuck_at) {
  Status status = AwaitStart(name);
  const Deadline deadline(kOutcomePatience);
  while (stuck_at && status.state == RunState::kRunning && status.progress.csn < *stuck_at &&
         !deadline.Passed()) {
    Sleep(kOutcomePoll);
    status = ReadStatus(name);
  }
  return status;
}

// Throws if the group is no further than it was.
void ReportOutcome(const Request& request, const GroupStatus& group, std::optional<Csn> stuck_at) {
  const Status status = AwaitOutcome(group.name, stuck_at);
  const Csn csn = stuck_at.value_or(UINT64_MAX);
  const bool is_past = status.progress.csn >= csn;
  if (status.state == RunState::kAbended) {
    const std::optional<Abend> abend = ReadAbend(DefinitionOf(group), status);
    const Error error = abend ? abend->error : ErrorFromText(status.detail);
    if (!is_past) {
      throw Error(error.Code(), fmt::format("{} abended again: {}", TitleOf(group), error.Cause()),
                  error.Remedy(), error.Where());
    }
    request.reply.Warning(fmt::format("{} got past CSN {}, and then abended: {}", TitleOf(group),
                                      csn, error.Cause()));
  } else if (is_past) {
    request.reply.Info(fmt::format("{} has got past CSN {}.", TitleOf(group), csn));
  } else if (stuck_at || status.state == RunState::kStarting) {
    request.reply.Warning(fmt::format("{} is not past its failure yet; INFO {} shows how it goes",
                                      TitleOf(group), group.name));
  }
}

void RetryCommand(const Request& request) {
  GroupStatus group = ChooseOneGroup(request.arguments);
  request.arguments.ExpectEnd();
  const File claim = ClaimAbended(group);
  const std::optional<Csn> stuck_at = CsnStuckAt(DefinitionOf(group), group.status);
  BeginStart(request, group, {});
  ReportOutcome(request, group, stuck_at);
}

void RequireStuckAt(const GroupStatus& group, Csn named) {
  const std::optional<Csn> stuck_at = CsnStuckAt(DefinitionOf(group), group.status);
  if (stuck_at == named) {
    return;
  }
  throw Error(
      ErrorCode::kInUse,
      stuck_at ? fmt::format("{} stopped at CSN {}, and not at CSN {}, so nothing is skipped",
                             TitleOf(group), *stuck_at, named)
               : fmt::format("{} did not stop at a transaction that it could skip", TitleOf(group)),
      fmt::format("VIEW FAILURE {} shows what stopped it", group.name));
}

void SkipCommand(const Request& request) {
  Cursor& arguments = request.arguments;
  GroupStatus group = ChooseOneGroup(arguments);
  arguments.Expect("CSN", fmt::format("name the CSN that VIEW FAILURE {} shows", group.name));
  const Csn csn = TakeCsn(arguments);
  arguments.ExpectEnd();
  const File claim = ClaimAbended(group);
  RequireStuckAt(group, csn);
  const std::filesystem::path discard_file = DiscardFileOf(DefinitionOf(group));
  if (discard_file.empty()) {
    throw Error(
        ErrorCode::kInvalidInput,
        fmt::format("{} has NODISCARDFILE, so the transaction would be lost", TitleOf(group)),
        fmt::format("remove that line; or run START {}, SKIPTRANSACTION", group.name));
  }
  BeginStart(request, group, {"--skipcsn", std::to_string(csn)});
  request.reply.Info(
      fmt::format("The transaction with CSN {} goes to {}.", csn, discard_file.native()));
  ReportOutcome(request, group, csn);
}

}  // namespace

std::span<const Command> RecoveryCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"RETRY", "[EXTRACT | REPLICAT] group",
       "Start a group that has abended, and wait to see whether it gets further", RetryCommand},
      {"SKIP", "[REPLICAT] group, CSN csn",
       "Put the transaction that stopped a Replicat in its discard file, and go on", SkipCommand},
  });
  return kCommands;
}

}  // namespace trailgate
