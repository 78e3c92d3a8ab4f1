#include "cli/logdump/commands.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <map>
#include <ostream>
#include <sstream>

#include "admin/command_text.h"
#include "base/spelling.h"
#include "base/text.h"
#include "cli/printable.h"

namespace trailgate {
namespace {

void Say(const LogdumpState& state, const std::string& lines) {
  state.out << lines;
  if (state.log) {
    state.log->Write(lines);
  }
}

TrailBrowser& RequireOpenFile(Cursor& arguments, LogdumpState& state) {
  arguments.ExpectEnd();
  if (!state.browser) {
    throw Error(ErrorCode::kInvalidInput, "no trail file is open",
                "first run OPEN, with a file such as dirdat/aa000000000");
  }
  return *state.browser;
}

void OpenPath(const std::filesystem::path& path, LogdumpState& state) {
  // After a failure, later commands must not be taken to be about this file.
  state.browser.reset();
  state.browser.emplace(path);
  Say(state, fmt::format("Current LogTrail is {}\n", Printable(path.native())));
}

void OpenNamed(Cursor& arguments, LogdumpState& state) {
  const std::string path = TakeUnbrokenText(arguments, "a trail file");
  arguments.ExpectEnd();
  OpenPath(path, state);
}

void OpenFollowing(Cursor& arguments, LogdumpState& state) {
  const TrailBrowser& browser = RequireOpenFile(arguments, state);
  const std::uint32_t sequence = browser.Header().sequence;
  std::string path = browser.Path();
  const std::string number = fmt::format("{:09}", sequence);
  if (path.ends_with(number)) {
    path.replace(path.size() - number.size(), number.size(), fmt::format("{:09}", sequence + 1));
  }
  if (path == browser.Path() || !PathExists(path)) {
    throw Error(ErrorCode::kNotFound, fmt::format("no file follows {}", browser.Path().native()));
  }
  OpenPath(path, state);
}

void ShowMatches(TrailBrowser& browser, std::uint64_t count, const ChangeTest& test,
                 const LogdumpState& state) {
  const std::uint64_t found = browser.Step(count, test, [&](const TrailChange& change) {
    std::ostringstream lines;
    ShowRecord(change, state.display, lines);
    Say(state, lines.str());
  });
  if (found < count) {
    Say(state, browser.InReverse() ? "Start of file.\n" : "End of file.\n");
  }
}

ChangeTest FilterOf(const LogdumpState& state) {
  return [&state](const TrailChange& change) { return state.filter.Passes(change); };
}

std::uint64_t TakeRecordCount(Cursor& arguments) {
  return arguments.AtEnd() ? 1 : arguments.TakeNumber("a number of records", 1, UINT32_MAX);
}

void ShowNext(Cursor& arguments, LogdumpState& state) {
  const std::uint64_t count = TakeRecordCount(arguments);
  TrailBrowser& browser = RequireOpenFile(arguments, state);
  if (state.shows_file_header && browser.Offset() == 0) {
    std::ostringstream lines;
    ShowFileHeader(browser.Header(), lines);
    Say(state, lines.str());
  }
  ShowMatches(browser, count, FilterOf(state), state);
}

void SkipRecords(Cursor& arguments, LogdumpState& state) {
  const std::uint64_t count = TakeRecordCount(arguments);
  const std::uint64_t skipped =
      RequireOpenFile(arguments, state).Step(count, FilterOf(state), [](const TrailChange&) {});
  Say(state, fmt::format("Skipped {} records\n", skipped));
}

void SetPosition(Cursor& arguments, LogdumpState& state) {
  const bool reverse = arguments.Accept("REVERSE") || arguments.Accept("REV");
  if (reverse || arguments.Accept("FORWARD") || arguments.Accept("FOR")) {
    RequireOpenFile(arguments, state).Turn(reverse);
  } else if (arguments.Accept("EOF") || arguments.Accept("LAST")) {
    TrailBrowser& browser = RequireOpenFile(arguments, state);
    browser.MoveTo(File(browser.Path(), O_RDONLY).Size());
  } else if (!arguments.AtEnd()) {
    const std::uint64_t offset =
        arguments.Accept("FIRST") ? 0 : arguments.TakeNumber("an RBA", 0, INT64_MAX);
    RequireOpenFile(arguments, state).MoveTo(offset);
  }
  const TrailBrowser& browser = RequireOpenFile(arguments, state);
  Say(state, fmt::format("Reading {} from RBA {}\n", browser.InReverse() ? "in reverse" : "forward",
                         browser.Offset()));
}

void ScanForEnd(Cursor& arguments, LogdumpState& state) {
  const auto ends = [](const TrailChange& change) { return change.is_last; };
  ShowMatches(RequireOpenFile(arguments, state), 1, ends, state);
}

void ScanForTime(Cursor& arguments, LogdumpState& state) {
  const Timestamp time = TakeTime(arguments);
  TrailBrowser& browser = RequireOpenFile(arguments, state);
  const auto reaches = [&](const TrailChange& change) {
    const Timestamp committed = change.transaction.commit_time;
    return browser.InReverse() ? committed <= time : committed >= time;
  };
  ShowMatches(browser, 1, reaches, state);
}

// By kind of change.
using RecordCounts = std::map<ChangeKind, std::uint64_t>;

void SayCounts(const LogdumpState& state, const RecordCounts& counts) {
  for (const auto& [kind, count] : counts) {
    Say(state, fmt::format("{:<20}{:10}\n", ToString(kind), count));
  }
}

void CountRecords(Cursor& arguments, LogdumpState& state) {
  const bool by_table = arguments.Accept("DETAIL") || state.display.detail != Detail::kOff;
  const TrailBrowser& browser = RequireOpenFile(arguments, state);
  std::uint64_t records = 0;
  RecordCounts totals;
  std::map<std::string, RecordCounts> tables;
  std::optional<Error> damage;
  try {
    SearchTrail({browser.Path(), {FilterOf(state)}}, [&](const TrailChange& change) {
      ++records;
      ++totals[change.kind];
      if (by_table) {
        ++tables[ToString(change.schema->table.name)][change.kind];
      }
      return true;
    });
  } catch (const Error& error) {
    damage = error;
  }
  Say(state, fmt::format("LogTrail {} has {} records{}\n", Printable(browser.Path().native()),
                         records, damage ? " before the error" : ""));
  SayCounts(state, totals);
  for (const auto& [table, counts] : tables) {
    Say(state, fmt::format("\n{}\n", Printable(table)));
    SayCounts(state, counts);
  }
  if (damage) {
    throw Error(*damage);
  }
}

bool TakeSwitch(Cursor& arguments) {
  const bool on = arguments.Accept("ON") || arguments.Accept("DETAIL") || !arguments.Accept("OFF");
  arguments.ExpectEnd();
  return on;
}

template <bool RecordDisplay::*Part>
void SwitchPart(Cursor& arguments, LogdumpState& state) {
  state.display.*Part = TakeSwitch(arguments);
}

void SwitchFileHeader(Cursor& arguments, LogdumpState& state) {
  state.shows_file_header = TakeSwitch(arguments);
}

void SetDetail(Cursor& arguments, LogdumpState& state) {
  const Detail detail = arguments.Accept("DATA") ? Detail::kData : Detail::kOn;
  state.display.detail = TakeSwitch(arguments) ? detail : Detail::kOff;
}

void SetValueBytes(Cursor& arguments, LogdumpState& state) {
  const std::uint64_t bytes = arguments.TakeNumber("a number of bytes", 0, UINT32_MAX);
  arguments.ExpectEnd();
  state.display.value_bytes = bytes;
}

void ChangeFilter(Cursor& arguments, LogdumpState& state) {
  state.filter.Change(arguments);
}

void SwitchLog(Cursor& arguments, LogdumpState& state) {
  if (arguments.Accept("STOP")) {
    arguments.ExpectEnd();
    state.log.reset();
    return;
  }
  arguments.Accept("TO");
  const std::string path = TakeUnbrokenText(arguments, "a file for the output");
  arguments.ExpectEnd();
  // Only a new file, so that a slip cannot write into a trail.
  state.log.emplace(path, O_WRONLY | O_CREAT | O_EXCL);
}

void ExplainKeys(Cursor& /*arguments*/, LogdumpState& state) {
  Say(state, "An encrypted file is opened with the home's keys; DECRYPT has no effect.\n");
}

void RefuseSave(Cursor& /*arguments*/, LogdumpState& /*state*/) {
  throw Error(ErrorCode::kNotSupported,
              "SAVE does not apply here: a trail holds whole transactions",
              "use LOG TO for text, or a pump with TABLE statements for a smaller trail");
}

void LeaveLogdump(Cursor& arguments, LogdumpState& state) {
  arguments.ExpectEnd();
  state.ended = true;
}

void ListLogdumpCommands(Cursor& arguments, LogdumpState& state);

struct LogdumpCommand {
  std::string_view name;
  std::string_view other_name;
  std::string_view help;
  void (*run)(Cursor& arguments, LogdumpState& state);
};

constexpr auto kLogdumpCommands = std::to_array<LogdumpCommand>({
    {"OPEN", "", "file: open a trail file", OpenNamed},
    {"NEXTTRAIL", "NT", "open the trail's next file", OpenFollowing},
    {"NEXT", "N", "[n]: show the next records", ShowNext},
    {"SKIP", "", "[n]: pass over records", SkipRecords},
    {"POSITION", "POS", "rba | FIRST | EOF | REVERSE | FORWARD: move, or turn", SetPosition},
    {"SCANFORHEADER", "SFH", "show the next record", ShowNext},
    {"SCANFORENDTRANS", "SFET", "show the last record of the transaction", ScanForEnd},
    {"SCANFORTIME", "SFTS", "time: show the first record from that time on", ScanForTime},
    {"COUNT", "", "[DETAIL]: count the file's records that pass the filter", CountRecords},
    {"FILTER", "",
     "[INCLUDE | EXCLUDE] FILENAME table | RECTYPE type | STRING 'text' | KEY value | CSN n | "
     "STARTTIME time | ENDTIME time; or MATCH ALL | MATCH ANY | ON | OFF | CLEAR",
     ChangeFilter},
    {"GHDR", "HEADERTOKEN", "ON | OFF: show each record's header",
     SwitchPart<&RecordDisplay::header>},
    {"FILEHEADER", "", "ON | OFF: show the file's header", SwitchFileHeader},
    {"GGSTOKEN", "", "ON | OFF: show the CSN and transaction id",
     SwitchPart<&RecordDisplay::own_tokens>},
    {"USERTOKEN", "", "ON | OFF: show the TOKENS", SwitchPart<&RecordDisplay::user_tokens>},
    {"DETAIL", "", "ON | OFF | DATA: show a line for each column; with DATA, its bytes", SetDetail},
    {"RECLEN", "", "n: show at most n bytes of each value", SetValueBytes},
    {"LOG", "", "TO file | STOP: copy the output to a new file", SwitchLog},
    {"DECRYPT", "", "has no effect", ExplainKeys},
    {"SAVE", "", "does not apply", RefuseSave},
    {"HELP", "", "list the commands", ListLogdumpCommands},
    {"EXIT", "QUIT", "leave", LeaveLogdump},
});

void ListLogdumpCommands(Cursor& /*arguments*/, LogdumpState& state) {
  for (const LogdumpCommand& command : kLogdumpCommands) {
    Say(state, fmt::format("{:<16}{:<12}{}\n", command.name, command.other_name, command.help));
  }
}

}  // namespace

void RunLogdumpCommand(Cursor& statement, LogdumpState& state) {
  const Token& verb = statement.Take();
  for (const LogdumpCommand& command : kLogdumpCommands) {
    if (IsKeyword(verb, command.name) || IsKeyword(verb, command.other_name)) {
      command.run(statement, state);
      return;
    }
  }
  const std::vector<std::string> names = LogdumpCommandNames();
  const std::optional<std::string> nearest =
      NearestSpelling(verb.text, std::vector<std::string_view>(names.begin(), names.end()));
  throw Error(ErrorCode::kInvalidInput, fmt::format("unknown command {}", Describe(verb)),
              SpellingRemedy(nearest, "HELP lists the commands"), verb.where);
}

std::vector<std::string> LogdumpCommandNames() {
  std::vector<std::string> names;
  names.reserve(kLogdumpCommands.size());
  for (const LogdumpCommand& command : kLogdumpCommands) {
    names.emplace_back(command.name);
  }
  return names;
}

}  // namespace trailgate
