#include "process/collision_requests.h"

#include <fmt/format.h>

#include <vector>

#include "home/requests.h"
#include "syntax/names.h"
#include "syntax/statement.h"

namespace trailgate {
namespace {

TablePattern TargetsOf(std::string_view text) {
  const Variables none;
  Lexer lexer(text, {}, none);
  std::optional<Cursor> words = ReadStatement(lexer, Language::kCommands);
  TablePattern targets = words ? ParseTablePattern(*words) : TablePattern{{}, {"*"}};
  if (targets.schema.text.empty()) {
    targets.schema = {"*"};
  }
  return targets;
}

std::string ShowPattern(const TablePattern& pattern) {
  return ToString(TableName{pattern.schema.text, pattern.table.text});
}

std::string ListSettings(const GroupSettings& settings, const ApplyMemory& memory) {
  std::vector<std::string> lines;
  for (const TableRule& rule : settings.rules) {
    if (rule.target) {
      lines.push_back(fmt::format("HANDLECOLLISIONS is {} for {} in the parameter file.",
                                  rule.toggles.handle_collisions ? "on" : "off",
                                  ShowPattern(*rule.target)));
    }
  }
  for (const CollisionOverride& sent : memory.collision_overrides) {
    lines.push_back(fmt::format("SEND has turned it {} for {}.", sent.handle ? "on" : "off",
                                ShowPattern(sent.targets)));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

std::string AnswerCollisionRequest(std::string_view request, Applier& applier,
                                   const GroupSettings& settings, const ApplyMemory& memory,
                                   Log& log) {
  if (request.starts_with(kReportCollisionsRequest)) {
    return fmt::format("{} {}", kDoneReply, ListSettings(settings, memory));
  }
  const bool handle = request.starts_with(kHandleCollisionsRequest);
  if (!handle && !request.starts_with(kNoHandleCollisionsRequest)) {
    return RefusedReply("a Replicat does not take this request");
  }
  request.remove_prefix((handle ? kHandleCollisionsRequest : kNoHandleCollisionsRequest).size());
  try {
    const CollisionOverride sent{TargetsOf(request), handle};
    applier.OverrideCollisions(sent);
    const std::string message =
        fmt::format("HANDLECOLLISIONS is {} for {} until this Replicat stops.",
                    handle ? "on" : "off", ShowPattern(sent.targets));
    log.Info(message);
    return fmt::format("{} {}", kDoneReply, message);
  } catch (const Error& error) {
    return RefusedReply(error.Cause());
  }
}

}  // namespace trailgate
