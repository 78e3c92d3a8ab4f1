#include "admin/heartbeat_commands.h"

#include <array>
#include <limits>

#include "params/options.h"

namespace trailgate {
namespace {

constexpr auto kHeartbeatOptions = std::to_array<std::string_view>(
    {"FREQUENCY", "RETENTION_TIME", "PURGE_FREQUENCY", "TARGETONLY", "PARTITIONED"});

void ExplainHeartbeats(const Request& request) {
  Cursor& arguments = request.arguments;
  while (!arguments.AtEnd()) {
    if (AcceptOneOf(arguments, "FREQUENCY RETENTION_TIME PURGE_FREQUENCY")) {
      arguments.TakeNumber("a number", 0, std::numeric_limits<std::uint32_t>::max());
    } else if (!AcceptOneOf(arguments, "TARGETONLY PARTITIONED") && !arguments.AcceptSymbol('!')) {
      throw arguments.UnknownOption(kHeartbeatOptions);
    }
  }
  request.reply.Info(
      "No heartbeat table is needed: every Extract writes a heartbeat into its trails each second, "
      "so INFO and LAG show end-to-end lag on an idle source too. No database was changed.");
}

}  // namespace

std::span<const Command> HeartbeatCommands() {
  constexpr std::string_view kOptions =
      "[, FREQUENCY seconds] [, RETENTION_TIME days] [, PURGE_FREQUENCY days] [, TARGETONLY]";
  constexpr std::string_view kSummary = "Accepted; heartbeats are always on, and need no table";
  static constexpr auto kCommands = std::to_array<Command>({
      {"ADD HEARTBEATTABLE", kOptions, kSummary, ExplainHeartbeats},
      {"ALTER HEARTBEATTABLE", kOptions, kSummary, ExplainHeartbeats},
      {"INFO HEARTBEATTABLE", "", kSummary, ExplainHeartbeats, Effect::kReads},
      {"DELETE HEARTBEATTABLE", "", kSummary, ExplainHeartbeats},
  });
  return kCommands;
}

}  // namespace trailgate
