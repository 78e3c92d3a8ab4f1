#include "params/load.h"

#include <fmt/core.h>

#include <utility>

#include "base/file.h"
#include "base/spelling.h"
#include "params/draft.h"
#include "params/parameter.h"
#include "params/statements.h"
#include "syntax/statement.h"

namespace trailgate {
namespace {

Error UnknownParameter(const Token& keyword) {
  if (keyword.kind == TokenKind::kWord && keyword.text.starts_with('#')) {
    return NotBuilt("a macro call", keyword.where);
  }
  std::vector<std::string_view> names;
  for (const Parameter& parameter : AllParameters()) {
    names.push_back(parameter.name);
  }
  const std::optional<std::string> nearest =
      keyword.kind == TokenKind::kWord ? NearestSpelling(keyword.text, names) : std::nullopt;
  return {ErrorCode::kInvalidInput, fmt::format("unknown parameter {}", Describe(keyword)),
          nearest ? fmt::format("write {}, if that is what you meant", *nearest)
                  : "remove it; if it continues the line above, end that line with &",
          keyword.where};
}

// Before the line that names the group, only what suits both kinds is allowed.
void CheckScope(const Parameter& parameter, const Draft& draft, const Location& where) {
  const Scope scope = parameter.scope;
  std::string_view place = "before the EXTRACT or REPLICAT line";
  bool allowed = scope.extract && scope.replicat;
  if (draft.is_globals) {
    place = "in GLOBALS";
    allowed = scope.globals;
  } else if (!draft.group.name.empty()) {
    const bool is_extract = draft.group.kind == GroupKind::kExtract;
    place = is_extract ? "in an Extract" : "in a Replicat";
    allowed = is_extract ? scope.extract : scope.replicat;
  }
  if (allowed) {
    return;
  }
  std::string_view remedy = "move it to the file GLOBALS";
  if (scope.extract && scope.replicat) {
    remedy = "move it to a group's parameter file";
  } else if (scope.extract) {
    remedy = "it belongs below an EXTRACT line; a Replicat has TARGETDB, MAP and MAPEXCLUDE";
  } else if (scope.replicat) {
    remedy = "it belongs below a REPLICAT line; an Extract has SOURCEDB, TABLE and TABLEEXCLUDE";
  }
  throw Error(ErrorCode::kInvalidInput, fmt::format("{} has no meaning {}", parameter.name, place),
              std::string(remedy), where);
}

void ReadParameter(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Peek();
  const Parameter* const parameter = FindParameter(keyword);
  if (parameter == nullptr) {
    throw UnknownParameter(keyword);
  }
  if (parameter->support == Support::kNotBuilt) {
    throw NotBuilt(parameter->name, keyword.where);
  }
  CheckScope(*parameter, draft, keyword.where);
  if (parameter->support == Support::kNoEffect) {
    ReadWithoutEffect(*parameter, statement, draft);
  } else {
    parameter->read(statement, draft);
  }
  statement.ExpectEnd();
}

void ReadFile(const std::filesystem::path& file, Draft& draft) {
  Lexer lexer(ReadWholeFile(file, kMaxTextBytes), {file, 1, 1}, draft.variables);
  while (std::optional<Cursor> statement = ReadStatement(lexer, Language::kParameters)) {
    ReadParameter(*statement, draft);
  }
  draft.group.listing = lexer.Listing();
}

void CheckComplete(const GroupSettings& group, const std::filesystem::path& file) {
  if (group.name.empty()) {
    throw Error(ErrorCode::kInvalidInput, "this file does not name its group",
                "begin it with EXTRACT name or REPLICAT name", {file, 1, 1});
  }
  const bool is_extract = group.kind == GroupKind::kExtract;
  if (is_extract && group.trail.empty()) {
    throw Error(ErrorCode::kInvalidInput, "this Extract has no EXTTRAIL",
                "name the trail that it writes: EXTTRAIL ./dirdat/aa", group.name_where);
  }
  if (group.rules.empty()) {
    throw Error(ErrorCode::kInvalidInput,
                is_extract ? "this Extract has no TABLE" : "this Replicat has no MAP",
                is_extract ? "name what to capture: TABLE schema.*;"
                           : "name what to apply: MAP schema.*, TARGET schema.*;",
                group.name_where);
  }
}

DatabaseAddress ChooseDatabase(const Draft& draft, const GlobalSettings& globals) {
  const bool is_extract = draft.group.kind == GroupKind::kExtract;
  const std::optional<DatabaseAddress> database = ResolveLogin(
      draft.login, draft.variables, is_extract ? globals.source_database : globals.target_database);
  if (!database) {
    throw Error(ErrorCode::kInvalidInput, "this file names no database",
                fmt::format("add {} postgresql://user@host:port/database, here or in GLOBALS",
                            is_extract ? "SOURCEDB" : "TARGETDB"),
                draft.group.name_where);
  }
  return *database;
}

}  // namespace

GlobalSettings LoadGlobals() {
  const std::filesystem::path file = "GLOBALS";
  Draft draft{.is_globals = true};
  if (PathExists(file)) {
    ReadFile(file, draft);
  }
  draft.globals.exclude_wildcard_objects_only = draft.group.exclusions.spare_named_tables;
  draft.globals.notes = std::move(draft.group.notes);
  return std::move(draft.globals);
}

GroupSettings LoadGroupSettings(const std::filesystem::path& file, const GlobalSettings& globals) {
  Draft draft;
  draft.group.exclusions.spare_named_tables = globals.exclude_wildcard_objects_only;
  draft.group.notes = globals.notes;
  ReadFile(file, draft);
  CheckComplete(draft.group, file);
  draft.group.database = ChooseDatabase(draft, globals);
  return std::move(draft.group);
}

}  // namespace trailgate
