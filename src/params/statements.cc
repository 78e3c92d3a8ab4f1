#include "params/statements.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "params/options.h"
#include "params/origin_statements.h"
#include "syntax/names.h"
#include "syntax/secrets.h"

namespace trailgate {
namespace {

constexpr std::uint64_t kMostOperations = 1'000'000'000;

void RequireUtf8(Cursor& statement, Draft& draft) {
  Token name = statement.TakeJoined("a character set");
  name.kind = TokenKind::kWord;
  if (!IsOneOf(name, "UTF-8 UTF8 AL32UTF8 US-ASCII ASCII")) {
    draft.Report({ErrorCode::kNotSupported, "a character set other than UTF-8 is not supported",
                  "convert the file with iconv, and write CHARSET UTF-8", name.where});
  }
}

constexpr std::string_view kUnbuiltLogOptions = "EXCLUDETRANS EXCLUDEUSERID GETCTASDML INCLUDETAG";
constexpr std::string_view kBuiltLogOptions =
    "EXCLUDEUSER EXCLUDETAG FILTERTABLE EXCLUDEFILTERTABLE";
// Any other word after a user's name is probably meant as a second name.
constexpr std::string_view kCommonLogOptions =
    "ALTARCHIVELOGDEST ALTLOGDEST ARCHIVEDLOGONLY ASMUSER ASMUSERALIAS BUFSIZE "
    "CONVERTUCS2CLOBS DBLOGREADER DBLOGREADERBUFSIZE INTEGRATEDPARAMS MININGUSER MININGUSERALIAS";

void ReadExcludedUser(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  if (draft.kinds == kReplicatFile) {
    throw Error(ErrorCode::kInvalidInput, "EXCLUDEUSER has no meaning in a Replicat",
                "move it to an Extract", keyword.where);
  }
  const Token user = statement.TakeJoined("a user's name");
  draft.group.excluded_users.push_back({user.text, user.kind == TokenKind::kDoubleQuoted});
  if (!statement.AtEnd() && !IsOneOf(statement.Peek(), kCommonLogOptions) &&
      !IsOneOf(statement.Peek(), kBuiltLogOptions) &&
      !IsOneOf(statement.Peek(), kUnbuiltLogOptions)) {
    throw statement.Unexpected(
        "the end of the line",
        "write EXCLUDEUSER before each name, and give other options a line of their own");
  }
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
  if (draft.SawAny({"TABLE", "MAP", "EXTTRAIL", "RMTTRAIL", "TABLEEXCLUDE"})) {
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
    SkipOptions(statement, "BATCHSQL");
    draft.NoteNoEffect("An option of BATCHSQL", "Batches size themselves", keyword.where);
  }
}

void ReadNoBatchSql(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.fold = false;
}

void ReadReportCount(Cursor& statement, Draft& draft) {
  statement.Take();
  statement.Accept("EVERY");
  const Token& unit = statement.Peek(1);
  if (unit.kind != TokenKind::kWord || IsOneOf(unit, "RECORD RECORDS RATE")) {
    draft.group.report_every_records = statement.TakeNumber("a number of records", 1, INT64_MAX);
    AcceptOneOf(statement, "RECORD RECORDS");
  } else {
    draft.group.report_every = TakeInterval(statement);
  }
  statement.Accept("RATE");
}

void ReadTranLogOptions(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  while (!statement.AtEnd()) {
    if (IsKeyword(statement.Peek(), "EXCLUDEUSER")) {
      ReadExcludedUser(statement, draft);
    } else if (IsKeyword(statement.Peek(), "EXCLUDETAG")) {
      ReadExcludedTag(statement, draft);
    } else if (IsOneOf(statement.Peek(), "FILTERTABLE EXCLUDEFILTERTABLE")) {
      ReadFilterTable(statement, draft);
    } else {
      SkipOptions(statement, "TRANLOGOPTIONS", kUnbuiltLogOptions, kBuiltLogOptions);
      draft.NoteNoEffect("TRANLOGOPTIONS",
                         "Every option but EXCLUDEUSER, EXCLUDETAG and FILTERTABLE tunes "
                         "GoldenGate's log reader",
                         keyword.where);
    }
  }
}

void ReadLoadNewTables(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.loads_new_tables = true;
}

void ReadAddNewColumns(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.adds_new_columns = true;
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
