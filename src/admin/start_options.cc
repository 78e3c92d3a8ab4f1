#include "admin/start_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "admin/chosen_groups.h"
#include "admin/command_text.h"
#include "admin/earlier_start.h"
#include "process/load/forms.h"
#include "process/run_group.h"

namespace trailgate {
namespace {

constexpr auto kStartOptions = std::to_array<std::string_view>(
    {"ATCSN", "AFTERCSN", "SKIPTRANSACTION", "FILTERDUPTRANSACTIONS", "NOFILTERDUPTRANSACTIONS"});

// GoldenGate's guides follow a load with ATCSN and the number in its report. That load holds the
// transaction of that number, if there is one. A load that has no position records 1.
Csn LastBefore(Csn at, Log& reply) {
  for (const GroupStatus& task : ListStatuses(std::nullopt, "*", Tasks::kOnly)) {
    if (at > 1 && task.status.progress.csn == at) {
      reply.Info(fmt::format("The load of {} includes CSN {}, so this starts after it.",
                             TitleOf(task), at));
      return at;
    }
  }
  return std::max<Csn>(at, 1) - 1;
}

void TakeSkipOption(Cursor& arguments, RunOptions& options, Log& reply) {
  if (arguments.Accept("SKIPTRANSACTION")) {
    options.skip_transaction = true;
  } else if (arguments.Accept("ATCSN")) {
    options.skip_through = LastBefore(TakeCsn(arguments), reply);
  } else if (arguments.Accept("AFTERCSN")) {
    options.skip_through = TakeCsn(arguments);
  } else {
    throw arguments.UnknownOption(kStartOptions);
  }
}

// The skip that is in force may be ALTER's, which keeps transactions from arriving twice.
void RequireSkipIsNotLowered(const GroupStatus& group, Csn wanted) {
  const Csn in_force = DefinitionOf(group).skip_through;
  if (wanted < in_force && group.status.progress.csn < in_force) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("an earlier START or ALTER has {} pass over all up to CSN {}",
                            TitleOf(group), in_force),
                "add NOFILTERDUPTRANSACTIONS to have it deliver those after all");
  }
}

// Whoever names a CSN expects all that follows it, and the option never moves a group back.
void CheckCsnIsAhead(const GroupStatus& group, Csn wanted, const Request& request) {
  RequireCaptureSinceLoad(DefinitionOf(group), wanted);
  const Csn begin = DefinitionOf(group).begin.csn;
  if (wanted < begin && !BeginAtRegistration(request, group.name, wanted)) {
    throw Error(ErrorCode::kGap,
                fmt::format("{} captures only what follows CSN {}, so it would miss changes",
                            TitleOf(group), begin),
                "copy the rows again, now that it has been added, and give the CSN of that copy");
  }
  if (wanted < group.status.progress.csn) {
    request.reply.Warning(fmt::format("{} is past that point, and goes on after CSN {}{}",
                                      TitleOf(group), group.status.progress.csn,
                                      begin == 0 ? "\n  remedy: to go back, use ALTER" : ""));
  }
}

}  // namespace

std::vector<std::string> ParseStartOptions(const Request& request,
                                           const std::vector<GroupStatus>& groups) {
  Cursor& arguments = request.arguments;
  RunOptions options;
  bool repeats = false;
  int skips = 0;
  while (!arguments.AtEnd()) {
    if (arguments.Accept("NOFILTERDUPTRANSACTIONS")) {
      repeats = true;
    } else if (!arguments.Accept("FILTERDUPTRANSACTIONS")) {
      TakeSkipOption(arguments, options, request.reply);
      ++skips;
    }
  }
  if (skips == 0 && !repeats) {
    return {};
  }
  if (skips > 1 || (repeats && options.skip_transaction)) {
    throw Error(ErrorCode::kInvalidInput, "these options exclude one another", "keep one of them");
  }
  if (groups.size() > 1) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("this would skip or repeat transactions in {} groups", groups.size()),
                "start each by its name");
  }
  if (options.skip_transaction) {
    return {"--skiptransaction"};
  }
  const Csn through = options.skip_through.value_or(0);
  if (!repeats) {
    RequireSkipIsNotLowered(groups.front(), through);
  }
  if (options.skip_through) {
    CheckCsnIsAhead(groups.front(), through, request);
  }
  return {"--aftercsn", std::to_string(through)};
}

}  // namespace trailgate
