#include "admin/snapshot_commands.h"

#include <fmt/core.h>

#include <array>

namespace trailgate {
namespace {

void ExportSnapshot(const Request& request) {
  request.arguments.ExpectEnd();
  const DatabaseAddress& login = RequireLogin(request);
  // A remote caller's session would end, and the snapshot with it, before it could be used.
  RequireConsole(request);
  std::unique_ptr<Snapshot>& held = request.session.snapshot;
  if (held != nullptr) {
    throw Error(ErrorCode::kInUse,
                fmt::format("this shell still holds snapshot {}", held->ExportedName()),
                "run RELEASE SNAPSHOT first");
  }
  std::unique_ptr<Snapshot> snapshot = OpenSnapshot(login, {}, request.reply);
  if (snapshot->ExportedName().empty()) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("{} cannot share a snapshot with other programs", Describe(login)),
                "have Trailgate copy the table, with ADD TABLE or RELOAD TABLE");
  }
  held = std::move(snapshot);
  request.reply.Info(
      fmt::format("Exported snapshot {} at CSN {}.", held->ExportedName(), held->At()));
  request.reply.Info(fmt::format(
      "It lasts until RELEASE SNAPSHOT or the end of this shell. Map the tables that you copy from "
      "it with FILTER (@GETENV('TRANSACTION', 'CSN') > {}).",
      held->At()));
}

void ReleaseSnapshot(const Request& request) {
  request.arguments.ExpectEnd();
  const std::unique_ptr<Snapshot> held = std::move(request.session.snapshot);
  if (held == nullptr) {
    throw Error(ErrorCode::kNotFound, "this shell holds no snapshot", "EXPORT SNAPSHOT takes one");
  }
  request.reply.Info(fmt::format("Released snapshot {}.", held->ExportedName()));
}

}  // namespace

std::span<const Command> SnapshotCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"EXPORT SNAPSHOT", "", "Hold a snapshot for your own export tool, and show its CSN",
       ExportSnapshot},
      {"RELEASE SNAPSHOT", "", "Let go of that snapshot", ReleaseSnapshot},
  });
  return kCommands;
}

}  // namespace trailgate
