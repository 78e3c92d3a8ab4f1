#include "admin/table_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "admin/feed_editor.h"
#include "admin/group_arguments.h"
#include "connectors/open.h"
#include "copy/listed_rivals.h"
#include "copy/loader.h"
#include "home/layout.h"
#include "home/lock_wait.h"
#include "home/settings_of_group.h"
#include "mapping/target_names.h"
#include "params/login.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kProgressLineInterval{10};

struct TableArguments {
  TablePattern tables;
  std::string replicat;
  std::optional<TablePattern> target;
  LoadOptions options;
  std::optional<DatabaseAddress> source;
};

TableArguments ParseTableArguments(Cursor& arguments, bool is_reload) {
  constexpr auto kOptions =
      std::to_array<std::string_view>({"REPLICAT", "TARGET", "KEEPROWS", "SOURCEDB"});
  TableArguments parsed{.tables = ParseTablePattern(arguments), .options = {.again = is_reload}};
  while (!arguments.AtEnd()) {
    const std::string word = CommandWord(arguments.Peek());
    if (word == "REPLICAT") {
      arguments.Take();
      parsed.replicat = ParseGroupName(arguments);
    } else if (!is_reload && arguments.Accept("TARGET")) {
      parsed.target = ParseTablePattern(arguments);
    } else if (!is_reload && arguments.Accept("KEEPROWS")) {
      parsed.options.existing_rows = LoadOptions::ExistingRows::kKeep;
    } else if (word == "SOURCEDB" || word == "USERIDALIAS") {
      Login login;
      ParseLogin(arguments, login);
      parsed.source = ResolveLogin(login, Variables(), std::nullopt);
    } else {
      throw arguments.UnknownOption(kOptions);
    }
  }
  if (parsed.replicat.empty()) {
    throw arguments.Unexpected("REPLICAT",
                               "name the group: ADD TABLE schema.table, REPLICAT group");
  }
  return parsed;
}

std::vector<TableFlow> ChosenFlows(const Feed& feed, CaptureSetup& source,
                                   const TablePattern& tables) {
  std::vector<TableFlow> flows = ListFlows(feed, source, *OpenTarget(feed.Target()));
  std::erase_if(flows, [&](const TableFlow& flow) { return !Matches(tables, flow.source->table); });
  if (flows.empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("no source table that matches {} reaches REPLICAT {}", ToString(tables),
                            feed.replicat.group.name),
                "name it as the source does; ADD TABLE adds a new one", tables.where);
  }
  return flows;
}

void RequireTargetIsUsed(const std::optional<TablePattern>& target,
                         std::span<const TableFlow> flows) {
  const auto goes_there = [&](const TableFlow& flow) {
    return target && Matches(TargetNameFor(*target, flow.Pair().source).table, flow.target.name);
  };
  if (target && std::ranges::none_of(flows, goes_there)) {
    throw Error(
        ErrorCode::kInUse,
        fmt::format("the MAP at {} takes this table to {} already",
                    ToString(flows.front().rule->source.where), ToString(flows.front().target)),
        "leave TARGET out; or write the MAP that you want, and give the command again",
        target->where);
  }
}

// Statements that look at values may need the old ones.
void LogForFeed(const Feed& feed, std::span<const TableFlow> flows, CaptureSetup& source) {
  const TableSelection selection = SelectionOf(feed);
  TableSelection tables;
  for (const TableFlow& flow : flows) {
    const TableSelection::Entry* const taken = selection.Find(flow.source->table);
    TableSelection::Entry entry = taken != nullptr ? *taken : TableSelection::Entry();
    entry.pattern = PatternOf(flow.source->table.name);
    entry.whole_rows_if_new = std::ranges::any_of(flows, [&](const TableFlow& other) {
      return other.source == flow.source && !other.is_plain;
    });
    tables.entries.push_back(std::move(entry));
  }
  source.EnableLogging(tables);
}

void WarnOfOtherReaders(const Feed& feed, std::span<const TableFlow> flows, Log& log) {
  const Group& replicat = feed.replicat.group;
  for (const Group& group : ListGroups()) {
    if (group.id == replicat.id || group.trail.empty() || !SameTrail(group.trail, replicat.trail)) {
      continue;
    }
    try {
      const TableSelection selection = SelectionOf(LoadSettingsOf(group));
      for (const TableFlow& flow : flows) {
        if (selection.Find(flow.captured->table) != nullptr) {
          log.Warning(
              fmt::format("{} reads the same trail, and takes {} too. If it is new there, "
                          "add it to that group as well, or exclude it.",
                          group.name, ToString(flow.Pair().source)));
        }
      }
    } catch (const Error&) {
      continue;  // a group that cannot start takes nothing
    }
  }
}

void Load(const Feed& feed, std::span<const TableFlow> flows, const LoadOptions& options,
          Reply& reply) {
  Deadline next_line(kProgressLineInterval);
  const auto watch = [&](std::span<const LoadProgress> tables) {
    if (!next_line.Passed()) {
      return;
    }
    next_line = Deadline(kProgressLineInterval);
    for (const LoadProgress& table : tables) {
      if (table.phase == LoadProgress::Phase::kCopying) {
        reply.Info(fmt::format("{}: {} of about {} rows.", ToString(table.pair.target), table.rows,
                               std::max(table.rows, table.expected_rows)));
      }
    }
  };
  const std::vector<LoadProgress> loaded = LoadTables(feed, flows, options, watch, reply);
  for (const TableFlow& flow : flows) {
    const auto table = std::ranges::find(loaded, flow.Pair(), &LoadProgress::pair);
    const std::string target = ToString(flow.target);
    if (table != loaded.end()) {
      reply.Info(fmt::format("{} has been loaded from {} rows of {}, and REPLICAT {} keeps it up.",
                             target, table->rows, ToString(flow.source->table.name),
                             feed.replicat.group.name));
    } else if (options.again) {
      reply.Info(fmt::format("{} is a history table, and is left as it is.", target));
    } else {
      reply.Info(fmt::format("{} has been loaded already, and is kept up by REPLICAT {}.", target,
                             feed.replicat.group.name));
    }
  }
}

void LoadChosenTables(const Request& request, bool is_reload) {
  TableArguments arguments = ParseTableArguments(request.arguments, is_reload);
  // Two commands that had both read a file would write over each other's statements.
  std::optional<File> editing = WaitForLock(std::filesystem::path(kProcessFolder) / "edit.lock",
                                            "another ADD TABLE", request.reply);
  Feed feed = FindFeed(arguments.replicat, arguments.source);
  for (const std::string& stranger : AddListedRivals(feed)) {
    request.reply.Warning(fmt::format(
        "{} writes to the same database, and is taken to leave these tables alone.", stranger));
  }
  const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(feed.source, request.reply);
  const Definitions tables = source->DescribeTables({.entries = {{arguments.tables}}});
  const FeedEditor editor(feed, is_reload ? Definitions() : tables, source->Facts(),
                          arguments.target);
  std::vector<TableFlow> flows = ChosenFlows(feed, *source, arguments.tables);
  RequireTargetIsUsed(arguments.target, flows);
  ThrowProblems(FindLoadProblems(feed, flows, arguments.options), request.reply);
  if (!StartsAtDatabase(feed.upstream)) {
    request.reply.Warning(
        "The Extract is in another home. It and its pumps must be capturing these tables already, "
        "and passing them on unchanged.");
  }
  const auto looks_up = [](const TableRule& rule) { return !rule.lookups.empty(); };
  if (is_reload && std::ranges::any_of(feed.replicat.settings.rules, looks_up)) {
    request.reply.Warning(
        "A SQLEXEC that reads these tables finds them empty until they are loaded.");
  }
  if (!is_reload) {
    WarnOfOtherReaders(feed, flows, request.reply);
  }
  LogForFeed(feed, flows, *source);
  // How much is logged is part of a table's description.
  flows = ChosenFlows(feed, *source, arguments.tables);
  arguments.options.before_snapshot = [&] {
    editor.Apply(request.reply);
    editing.reset();
  };
  Load(feed, flows, arguments.options, request.reply);
}

void AddTable(const Request& request) {
  LoadChosenTables(request, false);
}

void ReloadTable(const Request& request) {
  LoadChosenTables(request, true);
}

}  // namespace

std::span<const Command> TableCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"ADD TABLE", "table, REPLICAT group [, TARGET table] [, KEEPROWS] [, SOURCEDB url]",
       "Capture, load and join a table, while the others keep flowing", AddTable},
      {"RELOAD TABLE", "table, REPLICAT group [, SOURCEDB url]",
       "Empty a table's mirror and load it again, while the others keep flowing", ReloadTable},
  });
  return kCommands;
}

}  // namespace trailgate
