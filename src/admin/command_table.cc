#include <array>
#include <vector>

#include "admin/alter_commands.h"
#include "admin/command.h"
#include "admin/database_commands.h"
#include "admin/delete_commands.h"
#include "admin/extract_commands.h"
#include "admin/file_commands.h"
#include "admin/heartbeat_commands.h"
#include "admin/help_commands.h"
#include "admin/info_commands.h"
#include "admin/key_commands.h"
#include "admin/manager_commands.h"
#include "admin/pairing_commands.h"
#include "admin/recovery_commands.h"
#include "admin/replicat_commands.h"
#include "admin/secret_commands.h"
#include "admin/send_commands.h"
#include "admin/shell_commands.h"
#include "admin/snapshot_commands.h"
#include "admin/start_commands.h"
#include "admin/stats_commands.h"
#include "admin/stop_commands.h"
#include "admin/table_commands.h"
#include "admin/token_commands.h"
#include "admin/trail_commands.h"
#include "admin/trail_info_commands.h"
#include "admin/view_commands.h"

namespace trailgate {
namespace {

constexpr std::string_view kNoServer =
    "leave it out: the shell works on its home folder, with no server to connect to";

constexpr auto kInapplicableCommands = std::to_array<Command>({
    {"CONNECT", "", kNoServer},
    {"DISCONNECT", "", kNoServer},
    {"ADD DISTPATH", "", "a pump sends a trail: write ADD EXTRACT group, EXTTRAILSOURCE trail"},
    {"ADD RECVPATH", "",
     "a trail is sent, never fetched: add a pump with RMTHOST in the source's home"},
    {"MININGDBLOGIN", "", "there is no mining database; DBLOGIN names the source itself"},
});

std::vector<Command> JoinFamilies() {
  // HELP lists them in this order.
  const auto families = std::to_array<std::span<const Command>>({
      DatabaseCommands(), SnapshotCommands(),    SecretCommands(),    KeyCommands(),
      ExtractCommands(),  ReplicatCommands(),    TableCommands(),     TrailCommands(),
      AlterCommands(),    DeleteCommands(),      PairingCommands(),   TokenCommands(),
      FileCommands(),     HelpCommands(),        StartCommands(),     StopCommands(),
      RecoveryCommands(), InfoCommands(),        TrailInfoCommands(), SendCommands(),
      StatsCommands(),    ViewCommands(),        ManagerCommands(),   HeartbeatCommands(),
      ShellCommands(),    kInapplicableCommands,
  });
  std::vector<Command> commands;
  for (const std::span<const Command> family : families) {
    commands.insert(commands.end(), family.begin(), family.end());
  }
  return commands;
}

}  // namespace

std::span<const Command> AllCommands() {
  static const std::vector<Command> commands = JoinFamilies();
  return commands;
}

}  // namespace trailgate
