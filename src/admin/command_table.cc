#include <array>

#include "admin/command.h"
#include "admin/database_commands.h"
#include "admin/delete_commands.h"
#include "admin/extract_commands.h"
#include "admin/replicat_commands.h"
#include "admin/shell_commands.h"

namespace trailgate {
namespace {

constexpr Command Unbuilt(std::string_view name,
                          std::string_view instead = "leave it out; HELP lists the commands") {
  return {.name = name, .summary = instead};
}

constexpr std::string_view kRunInstead = "run a group from the system's shell: trailgate run GROUP";
constexpr std::string_view kSignalInstead = "send SIGTERM to the group's process";
constexpr std::string_view kReportInstead = "read the group's report in dirrpt/, or ggserr.log";

constexpr auto kCommands = std::to_array<Command>({
    {"DBLOGIN", "[SOURCEDB | TARGETDB database] [USERID name] [PASSWORD text]",
     "Choose the database for the commands that follow", DbLogin},
    {"ADD TRANDATA", "table [ALLCOLS | COLS (column, ...) | NOKEY]",
     "Have the source log the changes of tables", AddTranData},
    {"ADD SCHEMATRANDATA", "schema [ALLCOLS]", "Have the source log the changes of a schema",
     AddSchemaTranData},
    {"DELETE TRANDATA", "table", "Stop logging tables", DeleteTranData},
    {"DELETE SCHEMATRANDATA", "schema", "Stop logging a schema", DeleteSchemaTranData},
    {"ADD CHECKPOINTTABLE", "[table]", "Create the table in which Replicats record their progress",
     AddCheckpointTable},
    {"DELETE CHECKPOINTTABLE", "[table]", "Drop a checkpoint table that is not in use",
     DeleteCheckpointTable},
    {"REGISTER EXTRACT", "group [DATABASE]", "Have the source keep its log for an Extract",
     RegisterExtract},
    {"UNREGISTER EXTRACT", "group [DATABASE]", "Let the source discard that log",
     UnregisterExtract},
    {"ADD EXTRACT", "group, [INTEGRATED] TRANLOG, BEGIN NOW [, PARAMS path] [, DESC 'text']",
     "Create an Extract that captures all that is committed from now on", AddExtract},
    {"ADD EXTTRAIL", "path, EXTRACT group [, MEGABYTES n]", "Give an Extract a trail", AddExtTrail},
    {"ADD REPLICAT",
     "group, EXTTRAIL path [, CHECKPOINTTABLE table] [, PARAMS path] [, DESC 'text']",
     "Create a Replicat that applies a trail from its start", AddReplicat},
    {"DELETE EXTRACT", "group [!]", "Unregister and remove Extracts", DeleteExtract},
    {"DELETE REPLICAT", "group [!]", "Remove Replicats and their checkpoints", DeleteReplicat},
    {"DELETE", "[ER] group [!]", "Remove groups of either kind", DeleteAnyGroup},
    {"CREATE SUBDIRS", "", "Create the home's folders", CreateSubdirs},
    {"HELP", "[command]", "List the commands", Help},
    {"EXIT", "", "Leave the shell", Exit},
    {"QUIT", "", "Leave the shell", Exit},

    Unbuilt("START", kRunInstead),
    Unbuilt("RESTART", kRunInstead),
    Unbuilt("STOP", kSignalInstead),
    Unbuilt("KILL", kSignalInstead),
    Unbuilt("INFO", kReportInstead),
    Unbuilt("STATUS", kReportInstead),
    Unbuilt("STATS", kReportInstead),
    Unbuilt("LAG", kReportInstead),
    Unbuilt("VIEW", kReportInstead),
    Unbuilt("EDIT", "open dirprm/<group>.prm in an editor"),
    Unbuilt("OBEY", "give the file as input: trailgate < FILE"),
    Unbuilt("ADD CREDENTIALSTORE"),
    Unbuilt("ADD DISTPATH"),
    Unbuilt("ADD HEARTBEATTABLE"),
    Unbuilt("ADD MASTERKEY"),
    Unbuilt("ADD RMTTRAIL"),
    Unbuilt("ALTER"),
    Unbuilt("CLEANUP"),
    Unbuilt("CONNECT"),
    Unbuilt("CREATE WALLET"),
    Unbuilt("DELETE CREDENTIALSTORE"),
    Unbuilt("DELETE EXTTRAIL"),
    Unbuilt("DELETE HEARTBEATTABLE"),
    Unbuilt("DELETE RMTTRAIL"),
    Unbuilt("DISCONNECT"),
    Unbuilt("ENCRYPT"),
    Unbuilt("HISTORY"),
    Unbuilt("LIST"),
    Unbuilt("MININGDBLOGIN"),
    Unbuilt("OPEN WALLET"),
    Unbuilt("SEND"),
    Unbuilt("SET"),
    Unbuilt("SH"),
    Unbuilt("SHELL"),
    Unbuilt("SHOW"),
    Unbuilt("VERSIONS"),
});

}  // namespace

std::span<const Command> AllCommands() {
  return kCommands;
}

}  // namespace trailgate
