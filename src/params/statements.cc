#include "params/statements.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "syntax/names.h"
#include "syntax/secrets.h"

namespace trailgate {
namespace {

void NoteNoEffect(std::string_view what, std::string_view reason, const Location& where,
                  Draft& draft) {
  draft.group.notes.push_back(
      fmt::format("{}:{}: {} has no effect here. {}.", where.file, where.line, what, reason));
}

// Passes over options unread, except that none may be an unbuilt one or a parameter that matters.
void SkipOptions(Cursor& statement, std::string_view owner, std::string_view unbuilt_options) {
  const std::string unbuilt = fmt::format(" {} ", unbuilt_options);
  while (!statement.AtEnd()) {
    const Token& option = statement.Take();
    if (option.kind != TokenKind::kWord) {
      continue;
    }
    const std::string word = UpperCase(option.text);
    if (!unbuilt_options.empty() && unbuilt.find(' ' + word + ' ') != std::string::npos) {
      throw NotBuilt(fmt::format("{} {}", owner, word), option.where);
    }
    const Parameter* const other = FindParameter(option);
    if (other != nullptr && other->support != Support::kNoEffect && !option.joined) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("{} is not an option of {}", Describe(option), owner),
                  "start it on a new line, with no & before it", option.where);
    }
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
  group.kind = IsKeyword(keyword, "EXTRACT") ? GroupKind::kExtract : GroupKind::kReplicat;
  statement.SkipCommas();
  group.name_where = statement.Peek().where;
  group.name = UpperCase(ParseName(statement, "a group name").text);
}

void ReadDatabase(Cursor& statement, Draft& draft) {
  if (!draft.is_globals) {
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
  database = ResolveLogin(login, draft.variables, std::nullopt);
}

void ReadLogin(Cursor& statement, Draft& draft) {
  ParseLogin(statement, draft.login);
}

void ReadSetEnv(Cursor& statement, Draft& draft) {
  const std::string remedy = "write SETENV (NAME = 'value')";
  statement.Take();
  statement.SkipCommas();
  statement.ExpectSymbol('(', remedy);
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
  statement.ExpectSymbol(')', remedy);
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
  if (!draft.group.trail.empty()) {
    throw Error(ErrorCode::kNotSupported, "a second EXTTRAIL is not supported yet",
                "let several Replicats read one trail, or add another Extract", keyword.where);
  }
  const Token& path = statement.TakeValue("the trail's path");
  draft.group.trail = path.text;
  draft.group.trail_where = path.where;
  if (statement.Accept("FORMAT")) {
    SkipOptions(statement, "EXTTRAIL", {});
    NoteNoEffect("FORMAT", "Trails have one format", keyword.where, draft);
  }
}

void ReadTableExclusion(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.exclusions.patterns.push_back(ParseTablePattern(statement));
}

void ReadSchemaExclusion(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.exclusions.patterns.push_back(ParseSchemaPattern(statement));
}

void ReadWildcardsOnly(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.exclusions.spare_named_tables = true;
}

void ReadTruncates(Cursor& statement, Draft& draft) {
  const bool get = IsKeyword(statement.Take(), "GETTRUNCATES");
  draft.truncates = get ? TruncatePolicy::kGet : TruncatePolicy::kIgnore;
}

void ReadGroupTransOps(Cursor& statement, Draft& draft) {
  statement.Take();
  const std::uint64_t operations = statement.TakeNumber("a number of operations", 0, 1'000'000'000);
  draft.group.group_operations = std::max<std::uint64_t>(operations, 1);
}

void ReadBatchSql(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  draft.group.fold = true;
  if (!statement.AtEnd()) {
    SkipOptions(statement, "BATCHSQL", {});
    NoteNoEffect("An option of BATCHSQL", "Batches size themselves", keyword.where, draft);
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

void ReadWithoutEffect(const Parameter& parameter, Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  SkipOptions(statement, parameter.name, parameter.unbuilt_options);
  NoteNoEffect(parameter.name, parameter.summary, keyword.where, draft);
}

}  // namespace trailgate
