#include "params/statements.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "syntax/names.h"
#include "syntax/secrets.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostTrails = 1000;
constexpr std::uint64_t kMostOperations = 1'000'000'000;

// Passes over options unread, except that none may be an unbuilt one or a parameter that matters.
void SkipOptions(Cursor& statement, std::string_view owner, std::string_view unbuilt_options) {
  int depth = 0;
  while (!statement.AtEnd()) {
    const Token& option = statement.Take();
    depth += IsSymbol(option, '(') ? 1 : 0;
    depth -= IsSymbol(option, ')') ? 1 : 0;
    if (IsOneOf(option, unbuilt_options)) {
      throw NotBuilt(fmt::format("{} {}", owner, UpperCase(option.text)), option.where);
    }
    const Parameter* const other = FindParameter(option);
    if (other != nullptr && other->support != Support::kNoEffect && other->scope != kManagerFile &&
        !option.joined && depth == 0 && !IsOneOf(option, "PASSWORD DDL")) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("{} is not an option of {}", Describe(option), owner),
                  "start it on a new line, with no & before it", option.where);
    }
  }
}

// A name such as UTF-8 is several tokens.
void RequireUtf8(Cursor& statement, Draft& draft) {
  const Token& first = statement.TakeValue("a character set");
  Token name{.kind = TokenKind::kWord, .text = first.text};
  while (statement.Peek().joined && !IsSymbol(statement.Peek(), ',')) {
    name.text += statement.Take().text;
  }
  if (!IsOneOf(name, "UTF-8 UTF8 AL32UTF8 US-ASCII ASCII")) {
    draft.Report({ErrorCode::kNotSupported, "a character set other than UTF-8 is not supported",
                  "convert the file with iconv, and write CHARSET UTF-8", first.where});
  }
}

std::chrono::seconds TakeUnitOfTime(Cursor& statement) {
  using std::chrono::seconds;
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, seconds>>({
      {"S SEC SECS SECOND SECONDS", seconds(1)},
      {"MIN MINS MINUTE MINUTES", std::chrono::minutes(1)},
      {"HOUR HOURS", std::chrono::hours(1)},
      {"DAY DAYS", std::chrono::days(1)},
  });
  for (const auto& [spellings, length] : kUnits) {
    if (IsOneOf(statement.Peek(), spellings)) {
      statement.Take();
      return length;
    }
  }
  throw statement.Unexpected("a unit of time", "write SECONDS, MINUTES, HOURS or DAYS");
}

std::string ShownValue(const std::string& name, const std::string& value) {
  constexpr auto kHints = std::to_array<std::string_view>({"PASS", "PW", "SECRET", "TOKEN", "KEY"});
  const auto hints_at_secret = [upper_case = UpperCase(name)](std::string_view hint) {
    return upper_case.find(hint) != std::string::npos;
  };
  return std::ranges::any_of(kHints, hints_at_secret) ? std::string(kMask) : MaskSecrets(value);
}

}  // namespace

void ReadGroup(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  GroupSettings& group = draft.group;
  if (!group.name.empty()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("line {} names the group already", group.name_where.line),
                "give each group a file of its own", keyword.where);
  }
  if (draft.SawAny({"TABLE", "MAP", "EXTTRAIL", "TABLEEXCLUDE"})) {
    draft.Report({ErrorCode::kInvalidInput,
                  "tables or trails are named before the EXTRACT or REPLICAT line",
                  "move this line to the top", keyword.where});
  }
  group.kind = IsKeyword(keyword, "EXTRACT") ? GroupKind::kExtract : GroupKind::kReplicat;
  statement.SkipCommas();
  group.name_where = statement.Peek().where;
  group.name = UpperCase(ParseName(statement, "a group name").text);
}

void ReadDatabase(Cursor& statement, Draft& draft) {
  if (draft.kinds != kGlobalsFile) {
    ReadLogin(statement, draft);
    return;
  }
  const Token& keyword = statement.Peek();
  std::optional<DatabaseAddress>& database = IsKeyword(keyword, "SOURCEDB")
                                                 ? draft.globals.source_database
                                                 : draft.globals.target_database;
  if (database) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("line {} gives this database already", database->where.line),
                "remove one of the two", keyword.where);
  }
  Login login;
  ParseLogin(statement, login);
  try {
    database = ResolveLogin(login, draft.variables, std::nullopt);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kNotFound) {
      throw;
    }
    draft.ReportLacking(error);
  }
}

void ReadLogin(Cursor& statement, Draft& draft) {
  ParseLogin(statement, draft.login);
}

void ReadSetEnv(Cursor& statement, Draft& draft) {
  const std::string remedy = "write SETENV (NAME = 'value')";
  statement.Take();
  statement.SkipCommas();
  const bool bracketed = statement.AcceptSymbol('(');
  const Token& first = statement.TakeValue("a variable's name");
  std::string name = first.text;
  std::string value;
  if (const std::size_t equals = name.find('='); equals != std::string::npos) {
    value = name.substr(std::min(name.find_first_not_of(' ', equals + 1), name.size()));
    name.resize(equals);
    name.resize(name.find_last_not_of(' ') + 1);
  } else {
    statement.ExpectSymbol('=', remedy);
    value = IsSymbol(statement.Peek(), ')') ? "" : statement.Take().text;
  }
  if (name.empty()) {
    throw Error(ErrorCode::kInvalidInput, "the variable has no name", remedy, first.where);
  }
  if (bracketed) {
    statement.ExpectSymbol(')', remedy);
  }
  draft.variables.Set(name, value);
  draft.group.environment.emplace_back(name, value);
}

void ReadGetEnv(Cursor& statement, Draft& draft) {
  const std::string remedy = "write GETENV (NAME)";
  statement.Take();
  statement.SkipCommas();
  statement.ExpectSymbol('(', remedy);
  const std::string name = statement.TakeValue("a variable's name").text;
  statement.ExpectSymbol(')', remedy);
  const std::optional<std::string> value = draft.variables.Find(name);
  draft.group.notes.push_back(value ? fmt::format("{} = {}", name, ShownValue(name, *value))
                                    : fmt::format("{} is not set", name));
}

void ReadExtTrail(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  const Token& path = statement.TakeValue("the trail's path");
  if (draft.kinds == kReplicatFile) {
    throw Error(ErrorCode::kNotSupported, "EXTTRAIL is not supported in a Replicat",
                "remove it; ADD REPLICAT names the trail to read", keyword.where);
  }
  std::vector<GroupSettings::Trail>& trails = draft.group.trails;
  const std::string normal = std::filesystem::path(path.text).lexically_normal();
  const auto [entry, is_new] = draft.trail_numbers.emplace(normal, trails.size());
  draft.trail = entry->second;
  if (is_new) {
    trails.push_back({path.text, path.where});
  }
  if (trails.size() > kMostTrails) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("this Extract has more than {} trails", kMostTrails),
                "let several Replicats read one trail", keyword.where);
  }
  if (draft.SawAny({"RMTHOST"})) {
    draft.Note("EXTTRAIL is a local trail even after RMTHOST; a remote one is RMTTRAIL",
               keyword.where);
  }
  if (!statement.AtEnd() && IsOneOf(statement.Peek(),
                                    "FORMAT OBJECTDEFS NO_OBJECTDEFS MEGABYTES "
                                    "TRAILBYTEORDER")) {
    SkipOptions(statement, "EXTTRAIL", {});
    draft.NoteNoEffect("An option of EXTTRAIL",
                       "Trails have one format, and ADD EXTTRAIL sizes them", keyword.where);
  }
}

void ReadDefsFile(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  draft.defgen.output = statement.TakeValue("a file's path").text;
  while (!statement.AtEnd()) {
    if (IsOneOf(statement.Peek(), "APPEND PURGE")) {
      draft.defgen.append = IsKeyword(statement.Take(), "APPEND");
    } else if (statement.Accept("CHARSET")) {
      RequireUtf8(statement, draft);
    } else if (statement.Accept("FORMAT")) {
      statement.Expect("RELEASE", "write FORMAT RELEASE 12.2");
      do {
        statement.TakeValue("a release");
      } while (statement.AcceptSymbol('.'));
      draft.NoteNoEffect("FORMAT", "Definitions have one layout", keyword.where);
    } else {
      throw statement.UnknownOption(SplitKeywords("APPEND PURGE CHARSET FORMAT"));
    }
  }
}

void ReadGroupTransOps(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  if (draft.kinds == kExtractFile) {
    draft.NoteNoEffect("GROUPTRANSOPS", "Extract groups its writes by itself", keyword.where);
  }
  const std::uint64_t count = statement.TakeNumber("a number of operations", 0, kMostOperations);
  draft.group.group_operations = std::max<std::uint64_t>(count, 1);
}

void ReadMaxTransOps(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.most_operations = statement.TakeNumber("a number of operations", 1, kMostOperations);
}

void ReadApplyDelay(Cursor& statement, Draft& draft) {
  constexpr std::chrono::seconds kLongest = std::chrono::days(7);
  const Token& keyword = statement.Take();
  const auto count = static_cast<int>(statement.TakeNumber("a delay", 0, kLongest.count()));
  draft.group.apply_delay = count * TakeUnitOfTime(statement);
  if (draft.group.apply_delay > kLongest) {
    throw Error(ErrorCode::kInvalidInput, "this delay is longer than 7 days", "shorten it",
                keyword.where);
  }
}

void ReadBatchSql(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  draft.group.fold = true;
  if (!statement.AtEnd()) {
    SkipOptions(statement, "BATCHSQL", {});
    draft.NoteNoEffect("An option of BATCHSQL", "Batches size themselves", keyword.where);
  }
}

void ReadNoBatchSql(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.fold = false;
}

void ReadCheckParams(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.check_only = true;
}

void ReadCheckpointTable(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.globals.checkpoint_table = ParseSingleTable(statement);
}

void ReadMacroChar(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.macros.SetMarker(statement.Take());
}

void ReadCmdTrace(Cursor& statement, Draft& draft) {
  statement.Take();
  const bool off = statement.Accept("OFF");
  if (!off && !statement.Accept("ON")) {
    statement.Accept("DETAIL");
  }
  draft.macros.SetTracing(!off);
}

void ReadList(Cursor& statement, Draft& draft) {
  const bool on = IsKeyword(statement.Take(), "LIST");
  if (on && !draft.listing) {
    draft.group.listing += "LIST\n";
  }
  draft.listing = on;
}

void ReadCharset(Cursor& statement, Draft& draft) {
  statement.Take();
  RequireUtf8(statement, draft);
}

void ReadWithoutEffect(const Parameter& parameter, Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  SkipOptions(statement, parameter.name, parameter.unbuilt_options);
  draft.NoteNoEffect(parameter.name, parameter.summary, keyword.where);
}

}  // namespace trailgate
