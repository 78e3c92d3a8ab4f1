#include "params/mapping_statements.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "model/date_text.h"
#include "params/options.h"
#include "syntax/escapes.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostColumnMatches = 1000;
constexpr std::ptrdiff_t kLongestSubstitute = 4;

std::string ParseAffix(Cursor& statement) {
  if (statement.Peek().kind == TokenKind::kSingleQuoted) {
    return Unescaped(statement.TakeValue("part of a column's name"));
  }
  return ParseColumnName(statement).text;
}

void AddColumnMatch(Cursor& statement, ColumnMatching& matching) {
  if (statement.Accept("NAMES")) {
    do {
      Name target = ParseColumnName(statement);
      statement.ExpectSymbol('=', "write COLMATCH NAMES target_column = source_column");
      matching.names.push_back({std::move(target), ParseColumnName(statement)});
    } while (!statement.AtEnd() && !IsOneOf(statement.Peek(), "NAMES PREFIX SUFFIX"));
  } else if (statement.Accept("PREFIX")) {
    matching.prefixes.push_back(ParseAffix(statement));
  } else if (statement.Accept("SUFFIX")) {
    matching.suffixes.push_back(ParseAffix(statement));
  } else {
    throw statement.Unexpected("NAMES, PREFIX, SUFFIX or RESET",
                               "write, for one, COLMATCH NAMES target_column = source_column");
  }
}

std::string ParseSubstitute(Cursor& statement) {
  const Token& token = statement.Peek().kind == TokenKind::kSymbol
                           ? statement.Take()
                           : statement.TakeValue("the substitute");
  std::string text = Unescaped(token);
  const auto starts_character = [](char byte) { return !IsContinuationByte(byte); };
  if (std::ranges::count_if(text, starts_character) > kLongestSubstitute ||
      text.find('\0') != std::string::npos) {
    throw Error(ErrorCode::kInvalidInput, "this substitute is too long, or holds a NUL",
                fmt::format("write at most {} characters", kLongestSubstitute), token.where);
  }
  return text;
}

BadCharacterRule::Action ParseBadCharacterAction(Cursor& statement) {
  using Action = BadCharacterRule::Action;
  const std::optional<Action> action =
      AcceptChoice<Action>(statement, {{"ABORT", Action::kAbort},
                                       {"SKIP", Action::kSkip},
                                       {"ESCAPE", Action::kEscape},
                                       {"SUBSTITUTE", Action::kSubstitute},
                                       {"NULL", Action::kNull},
                                       {"SPACE", Action::kSpace}});
  if (action) {
    return *action;
  }
  if (IsOneOf(statement.Peek(), "UNPRINTABLE NONE ENABLEFALLBACK")) {
    throw NotBuilt("this form of REPLACEBADCHAR", statement.Peek().where);
  }
  throw statement.Unexpected("ABORT, SKIP, ESCAPE, SUBSTITUTE, NULL or SPACE",
                             "write, for one, REPLACEBADCHAR SUBSTITUTE '?'");
}

}  // namespace

void ReadToggle(const Parameter& parameter, Cursor& statement, Draft& draft) {
  statement.Take();
  parameter.toggle(draft.toggles);
  // Whole rows come from the source's log here, and need no fetching.
  if (parameter.name.starts_with("NOCOMPRESS")) {
    statement.Accept("FETCHMISSINGCOLUMNS");
  }
}

void ReadTableExclusion(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  if (draft.kinds == kReplicatFile && IsKeyword(keyword, "TABLEEXCLUDE")) {
    draft.Report({ErrorCode::kNotSupported, "TABLEEXCLUDE is not supported in a Replicat",
                  "write MAPEXCLUDE", keyword.where});
  }
  draft.group.exclusions.patterns.push_back(ParseTablePattern(statement, draft.unbuilt));
  if (statement.Accept("NORENAME")) {
    draft.NoteNoEffect("NORENAME", "It concerns Oracle's DDL", keyword.where);
  }
}

void ReadSchemaExclusion(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  draft.group.exclusions.patterns.push_back(ParseSchemaPattern(statement));
  if (statement.AcceptSymbol('.')) {
    draft.group.exclusions.patterns.back() = ParseSchemaPattern(statement);
    draft.Report(NotBuilt("a schema name with a catalog", keyword.where));
  }
}

void ReadWildcardsOnly(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.exclusions.spare_named_tables = true;
}

void ReadColumnMatch(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  std::shared_ptr<const ColumnMatching>& current = draft.toggles.column_matching;
  if (statement.Accept("RESET")) {
    current.reset();
    return;
  }
  // The rules above keep the one that they have.
  ColumnMatching matching = current ? *current : ColumnMatching{};
  do {
    AddColumnMatch(statement, matching);
  } while (!statement.AtEnd());
  if (matching.names.size() + matching.prefixes.size() + matching.suffixes.size() >
      kMostColumnMatches) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("more than {} COLMATCH rules are in force", kMostColumnMatches),
                "end those that are no longer needed with COLMATCH RESET", keyword.where);
  }
  current = std::make_shared<const ColumnMatching>(std::move(matching));
}

void ReadDefinitionsFile(Cursor& statement, Draft& draft) {
  const bool is_source = IsKeyword(statement.Take(), "SOURCEDEFS");
  const Token& path = statement.TakeValue("a file's path");
  if (statement.Accept("OVERRIDE")) {
    draft.Report(NotBuilt("OVERRIDE of a trail's own definitions", path.where));
  }
  const std::filesystem::path file = std::filesystem::path(path.text).lexically_normal();
  if (!draft.definition_files.emplace(is_source, file).second) {
    return;
  }
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) {
    const std::string cause = fmt::format("there is no file {}", path.text);
    if (is_source) {
      draft.Note(cause + "; the trail describes its own tables", path.where);
    } else {
      draft.ReportLacking({ErrorCode::kNotFound, cause,
                           "write it with trailgate defgen, or correct the path", path.where});
    }
    return;
  }
  Definitions& all = is_source ? draft.group.source_definitions : draft.group.target_definitions;
  try {
    const Definitions tables = ReadDefinitions(file);
    all.insert(all.end(), tables.begin(), tables.end());
  } catch (const Error& error) {
    throw error.AtIfUnplaced(path.where);
  }
}

void ReadReplaceBadChar(Cursor& statement, Draft& draft) {
  statement.Take();
  BadCharacterRule rule{.action = ParseBadCharacterAction(statement)};
  if (rule.action == BadCharacterRule::Action::kSubstitute) {
    rule.substitute = ParseSubstitute(statement);
  }
  while (!statement.AtEnd()) {
    if (statement.Accept("NOWARNING")) {
      rule.warn = false;
    } else if (!statement.Accept("FORCECHECK")) {
      throw statement.UnknownOption(SplitKeywords("FORCECHECK NOWARNING"));
    }
  }
  draft.group.bad_characters = std::move(rule);
}

void ReadReplaceBadDate(Cursor& statement, Draft& draft) {
  statement.Take();
  BadDateRule rule{.prefers_null = statement.Accept("NULL")};
  if (!rule.prefers_null) {
    const Token date = statement.TakeJoined("NULL or a date");
    if (!IsPlainDate(date.text)) {
      throw Error(ErrorCode::kInvalidInput, "this is neither NULL nor a date",
                  "write REPLACEBADDATE NULL, or a day such as REPLACEBADDATE '1970-01-01'",
                  date.where);
    }
    rule.substitute = date.text;
  }
  rule.warn = !statement.Accept("NOWARNING");
  if (!statement.AtEnd()) {
    throw statement.UnknownOption(SplitKeywords("NOWARNING"));
  }
  draft.group.bad_dates = std::move(rule);
}

void ReadQuoteStyle(Cursor& statement, Draft& draft) {
  const bool names = IsKeyword(statement.Take(), "USEANSISQLQUOTES");
  draft.group.double_quotes = names ? DoubleQuotes::kNames : DoubleQuotes::kText;
}

void ReadNameMatch(Cursor& statement, Draft& draft) {
  draft.group.match_names_exactly = IsKeyword(statement.Take(), "NAMEMATCHEXACT");
}

}  // namespace trailgate
