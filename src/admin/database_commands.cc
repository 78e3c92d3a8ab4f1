#include "admin/database_commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "home/credentials.h"
#include "params/load.h"
#include "params/login.h"
#include "params/options.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

std::unique_ptr<CaptureSetup> OpenLoginForCapture(const Request& request) {
  return request.session.connectors.open_capture_setup(RequireLogin(request), request.reply);
}

std::unique_ptr<Target> OpenLoginAsTarget(const Request& request) {
  return request.session.connectors.open_target(RequireLogin(request));
}

std::string DescribeLogging(const TableLogging& logging) {
  const bool is_logged = !logging.level.empty();
  return fmt::format("Logging of supplemental log data is {} for table {}{}{}",
                     is_logged ? "enabled" : "disabled", ToString(logging.table),
                     is_logged ? " with " + logging.level : "",
                     logging.logs_user ? ", and a trigger records user names" : "");
}

// GoldenGate has it logged for FILTERTABLE.
bool IsCheckpointTable(const Request& request, const TablePattern& name) try {
  return OpenLoginAsTarget(request)->FindCheckpointTable(name).has_value();
} catch (const Error&) {
  return false;
}

void EnableLogging(const Request& request, const TableSelection::Entry& entry) {
  std::vector<TableLogging> tables;
  try {
    tables = OpenLoginForCapture(request)->EnableLogging({.entries = {entry}});
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kNotFound || !IsCheckpointTable(request, entry.pattern)) {
      throw;
    }
    request.reply.Info("A checkpoint table needs no logging: each Replicat marks its own changes.");
    return;
  }
  for (const TableLogging& logging : tables) {
    request.reply.Info(DescribeLogging(logging));
  }
  if (entry.user_names) {
    request.reply.Info(
        "The trigger runs before each statement that writes, and adds the insert and delete of one "
        "small row to each transaction. DELETE TRANDATA removes it.");
  }
  if (tables.empty()) {
    request.reply.Warning(fmt::format("no table matches {} yet", ToString(entry.pattern)));
  }
}

void DisableLogging(const Request& request, const TablePattern& pattern) {
  request.arguments.ExpectEnd();
  const std::vector<TableName> tables = OpenLoginForCapture(request)->DisableLogging(pattern);
  for (const TableName& table : tables) {
    request.reply.Info(DescribeLogging({table}));
  }
  if (tables.empty()) {
    request.reply.Warning(fmt::format("no logged table matches {}", ToString(pattern)));
  }
}

void ShowLogging(const Request& request, const TablePattern& pattern) {
  request.arguments.ExpectEnd();
  const std::vector<TableLogging> tables = OpenLoginForCapture(request)->ListLogging(pattern);
  for (const TableLogging& logging : tables) {
    request.reply.Info(DescribeLogging(logging));
  }
  if (tables.empty()) {
    request.reply.Warning(fmt::format("no table matches {}", ToString(pattern)));
  }
}

CheckpointTable RequireCheckpointTable(Target& target, const std::optional<TablePattern>& name) {
  std::optional<CheckpointTable> table = target.FindCheckpointTable(name);
  if (!table) {
    throw Error(
        ErrorCode::kNotFound,
        fmt::format("checkpoint table {}does not exist", name ? ToString(*name) + ' ' : ""),
        "check the name, and the database of the last DBLOGIN; ADD CHECKPOINTTABLE creates it");
  }
  return std::move(*table);
}

// Empty leaves the choice to the connector.
std::optional<TablePattern> ParseCheckpointTable(Cursor& arguments) {
  if (arguments.AtEnd() || IsSymbol(arguments.Peek(), '!')) {
    return LoadGlobals().checkpoint_table;
  }
  return ParseSingleTable(arguments);
}

void DbLogin(const Request& request) {
  // Whatever goes wrong below, later commands must not reach the earlier database.
  request.session.login.reset();
  Login login;
  ParseLogin(request.arguments, login);
  std::optional<DatabaseAddress> fallback;
  if (!login.database) {
    const GlobalSettings globals = LoadGlobals();
    fallback = globals.source_database ? globals.source_database : globals.target_database;
  }
  std::optional<DatabaseAddress> address = ResolveLogin(login, Variables(), fallback);
  if (!address) {
    throw Error(ErrorCode::kInvalidInput, "this login names no database",
                "add SOURCEDB postgresql://user@host:port/database, here or in GLOBALS");
  }
  address = WithCredentials(*address);
  request.session.connectors.check_login(*address);
  request.session.login = address;
  // A later failure belongs to the command that meets it, not to this line.
  request.session.login->where = {};
  request.reply.Info("Successfully logged into database.");
}

// They ask for the keys, which are always logged, or for Oracle's own bookkeeping.
bool AcceptIdleLoggingOption(Cursor& arguments) {
  return AcceptOneOf(arguments,
                     "KEYCOLSONLY SCHEDULINGCOLS NOSCHEDULINGCOLS PREPARECSN NOPREPARECSN");
}

void AddTranData(const Request& request) {
  constexpr auto kOptions =
      std::to_array<std::string_view>({"ALLCOLS", "COLS", "NOKEY", "USERNAME"});
  Cursor& arguments = request.arguments;
  TableSelection::Entry entry{.pattern = ParseTablePattern(arguments)};
  while (!arguments.AtEnd()) {
    if (arguments.Accept("USERNAME")) {
      entry.user_names = true;
    } else if (entry.columns.empty() && arguments.Accept("COLS")) {
      entry.columns = ParseColumnList(arguments);
      entry.whole_rows = true;
    } else if (AcceptOneOf(arguments, "ALLCOLS NOKEY")) {
      entry.whole_rows = true;
    } else if (!AcceptIdleLoggingOption(arguments)) {
      throw arguments.UnknownOption(kOptions);
    }
  }
  EnableLogging(request, entry);
}

void AddSchemaTranData(const Request& request) {
  constexpr auto kOptions = std::to_array<std::string_view>({"ALLCOLS", "USERNAME"});
  Cursor& arguments = request.arguments;
  TableSelection::Entry entry{.pattern = ParseSchemaPattern(arguments)};
  while (!arguments.AtEnd()) {
    if (arguments.Accept("USERNAME")) {
      entry.user_names = true;
    } else if (arguments.Accept("ALLCOLS")) {
      entry.whole_rows = true;
    } else if (!AcceptIdleLoggingOption(arguments)) {
      throw arguments.UnknownOption(kOptions);
    }
  }
  EnableLogging(request, entry);
}

void DeleteTranData(const Request& request) {
  DisableLogging(request, ParseTablePattern(request.arguments));
}

void DeleteSchemaTranData(const Request& request) {
  DisableLogging(request, ParseSchemaPattern(request.arguments));
}

void InfoTranData(const Request& request) {
  ShowLogging(request, ParseTablePattern(request.arguments));
}

void InfoSchemaTranData(const Request& request) {
  ShowLogging(request, ParseSchemaPattern(request.arguments));
}

void InfoCheckpointTable(const Request& request) {
  const std::optional<TablePattern> name = ParseCheckpointTable(request.arguments);
  request.arguments.ExpectEnd();
  const CheckpointTable table = RequireCheckpointTable(*OpenLoginAsTarget(request), name);
  const std::string groups = fmt::to_string(fmt::join(table.groups, ", "));
  request.reply.Info(
      fmt::format("Checkpoint table {} holds {}.", ToString(table.name),
                  groups.empty() ? "no checkpoint" : "the checkpoints of " + groups));
}

void ListDatabaseTables(const Request& request) {
  TablePattern pattern{{"*"}, {"*"}};
  if (!request.arguments.AtEnd()) {
    pattern = ParseTablePattern(request.arguments);
  }
  request.arguments.ExpectEnd();
  std::vector<ListedTable> tables = OpenLoginAsTarget(request)->ListTables();
  std::erase_if(tables, [&](const ListedTable& table) { return !Matches(pattern, table); });
  std::ranges::sort(tables, {}, &ListedTable::name);
  for (const ListedTable& table : tables) {
    request.reply.Info(ToString(table.name));
  }
  request.reply.Info(fmt::format("Found {} tables matching list criteria.", tables.size()));
}

void AddCheckpointTable(const Request& request) {
  const std::optional<TablePattern> name = ParseCheckpointTable(request.arguments);
  request.arguments.ExpectEnd();
  const TableName table = OpenLoginAsTarget(request)->CreateCheckpointTable(name);
  request.reply.Info(fmt::format("Successfully created checkpoint table {}.", ToString(table)));
}

void DeleteCheckpointTable(const Request& request) {
  std::optional<TablePattern> name = ParseCheckpointTable(request.arguments);
  // GoldenGate asks for confirmation without it; here a table in use is refused instead.
  request.arguments.AcceptSymbol('!');
  request.arguments.ExpectEnd();
  const std::unique_ptr<Target> target = OpenLoginAsTarget(request);
  if (!name) {
    const TableName table = RequireCheckpointTable(*target, name).name;
    name = TablePattern{{table.schema, true}, {table.name, true}};
  }
  target->DropCheckpointTable(*name);
  request.reply.Info(fmt::format("Successfully deleted checkpoint table {}.",
                                 ToString(TableName{name->schema.text, name->table.text})));
}

}  // namespace

std::span<const Command> DatabaseCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"DBLOGIN",
       "[SOURCEDB | TARGETDB database] [USERID name] [PASSWORD text] [USERIDALIAS alias]",
       "Choose the database for the commands that follow", DbLogin},
      {"ADD TRANDATA", "table [ALLCOLS | COLS (column, ...) | NOKEY] [USERNAME]",
       "Have the source log the changes of tables", AddTranData},
      {"ADD SCHEMATRANDATA", "schema [ALLCOLS] [USERNAME]",
       "Have the source log the changes of a schema", AddSchemaTranData},
      {"DELETE TRANDATA", "table", "Stop logging tables", DeleteTranData},
      {"DELETE SCHEMATRANDATA", "schema", "Stop logging a schema", DeleteSchemaTranData},
      {"ADD CHECKPOINTTABLE", "[table]",
       "Create the table in which Replicats record their progress", AddCheckpointTable},
      {"DELETE CHECKPOINTTABLE", "[table]", "Drop a checkpoint table that is not in use",
       DeleteCheckpointTable},
      {"INFO TRANDATA", "table", "Show how much the source logs of tables", InfoTranData,
       Effect::kReads},
      {"INFO SCHEMATRANDATA", "schema", "Show how much the source logs of a schema",
       InfoSchemaTranData, Effect::kReads},
      {"INFO CHECKPOINTTABLE", "[table]", "Show which Replicats use a checkpoint table",
       InfoCheckpointTable, Effect::kReads},
      {"LIST TABLES", "[table]", "List the database's tables", ListDatabaseTables, Effect::kReads},
  });
  return kCommands;
}

}  // namespace trailgate
