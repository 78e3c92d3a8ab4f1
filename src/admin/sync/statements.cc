#include "admin/sync/statements.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/sync/history_names.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::string_view kWholeRows =
    R"(-- History tables need every column of a row, as it was before each change and after it.
GETUPDATEBEFORES
NOCOMPRESSUPDATES
NOCOMPRESSDELETES

)";

constexpr std::string_view kSchemaChanges =
    R"(-- Capture changes to the tables' columns, keys and names.
DDL INCLUDE MAPPED

)";

constexpr std::string_view kNewColumns =
    R"(-- The Extract captures no DDL, so add each new column when a row first shows it.
ADDNEWCOLUMNS

)";

constexpr std::string_view kNewTables =
    R"(-- Create and load each table that the Extract takes in later.
LOADNEWTABLES

)";

constexpr std::string_view kTruncates =
    R"(-- Empty a mirror when its source is truncated. Remove this if anything else feeds that mirror.
GETTRUNCATES

)";

constexpr std::string_view kMirrors =
    R"(-- Each table goes to one of the same name. A MAP that names a table in full takes precedence:
--   MAP {0}orders, TARGET {1}orders, FILTER (total > 0);
-- A table that has been loaded already then needs RELOAD TABLE in the shell.
MAP {2}, TARGET {3};
)";

constexpr std::string_view kHistories = R"(
-- Each change also adds rows to a history table: one for an insert, a delete or a TRUNCATE, and two
-- for an update. They are in the source's order under ORDER BY tg_csn, tg_position, tg_image DESC.
GETUPDATEBEFORES
{}IGNOREUPDATEBEFORES
)";

constexpr std::string_view kHistoryMap = R"(MAP {0}, TARGET {1}, INSERTALLRECORDS,
  COLMAP (USEDEFAULTS,
    {2}operation = @GETENV('GGHEADER', 'OPTYPE'),
    {2}image = @GETENV('GGHEADER', 'BEFOREAFTERINDICATOR'),
    {2}csn = @GETENV('TRANSACTION', 'CSN'),
    {2}position = @GETENV('GGHEADER', 'LOGPOSITION'),
    {2}committed_at = @GETENV('GGHEADER', 'COMMITTIMESTAMP'));
)";

constexpr std::string_view kUnusualTables = R"(
-- These tables cannot have the usual names in their history, so the wildcards pass over them.
EXCLUDEWILDCARDOBJECTSONLY
)";

// The Extract chooses the tables, so one MAP can take all that it captures.
TablePattern AllThatIsCaptured(const std::vector<TablePattern>& tables) {
  const Name& schema = tables.front().schema;
  const bool share_schema = std::ranges::all_of(
      tables, [&](const TablePattern& pattern) { return pattern.schema == schema; });
  return {share_schema ? schema : Name{"*"}, Name{"*"}};
}

std::string HistoryStatements(const TablePattern& all, const Name& target_schema,
                              const std::vector<HistoryNames>& unusual) {
  const TablePattern usual{target_schema, Name{"*" + std::string(kHistorySuffix)}};
  std::string histories = fmt::format(kHistoryMap, Spelling(all), Spelling(usual), kHistoryPrefix);
  std::string mirrors(unusual.empty() ? "" : kUnusualTables);
  for (const HistoryNames& names : unusual) {
    const std::string source = Spelling(PatternFor(names.source));
    const std::string schema = target_schema.text.empty() ? "" : names.source.schema;
    mirrors += fmt::format("MAPEXCLUDE {0}\nMAP {0}, TARGET {1};\n", source,
                           Spelling(PatternFor({schema, names.source.name})));
    histories +=
        fmt::format(kHistoryMap, source, Spelling(PatternFor({schema, names.table})), names.prefix);
  }
  return mirrors + fmt::format(kHistories, histories);
}

}  // namespace

SyncScope WithDefaultTables(SyncScope scope, const DatabaseProfile& source) {
  if (scope.tables.empty()) {
    scope.tables.push_back({Name{source.has_schemas ? "*" : ""}, Name{"*"}});
  }
  return scope;
}

std::string SchemaChangeStatements(bool captures_ddl) {
  return std::string(captures_ddl ? kSchemaChanges : "");
}

std::string ExtractStatements(const SyncScope& scope, bool captures_ddl) {
  std::string text = SchemaChangeStatements(captures_ddl);
  text += scope.history ? kWholeRows : "";
  text += "-- The tables to capture. A wildcard also takes those that are created later.\n";
  for (const TablePattern& pattern : scope.excluded) {
    text += fmt::format("TABLEEXCLUDE {}\n", Spelling(pattern));
  }
  for (const TablePattern& pattern : scope.tables) {
    text += fmt::format("TABLE {};\n", Spelling(pattern));
  }
  return text;
}

std::string ReplicatStatements(const SyncScope& scope, const DatabaseProfile& source,
                               const DatabaseProfile& target,
                               std::span<const std::shared_ptr<const TableSchema>> tables) {
  const bool keeps_schemas = source.has_schemas && target.has_schemas;
  const TablePattern all = AllThatIsCaptured(scope.tables);
  const TablePattern mirrors{Name{keeps_schemas ? "*" : ""}, Name{"*"}};
  // By the wildcards alone, Replicat could not rule out that two tables share a target.
  const bool may_seem_shared = scope.history || (HasWildcard(all.schema) && !keeps_schemas);

  std::string text = std::string(kNewTables) + std::string(may_seem_shared ? kTruncates : "");
  text += fmt::format(kMirrors, source.has_schemas ? "shop." : "", keeps_schemas ? "shop." : "",
                      Spelling(all), Spelling(mirrors));
  if (scope.history) {
    text += HistoryStatements(all, mirrors.schema,
                              UnusualHistoryNames(tables, keeps_schemas, target.longest_name));
  }
  return text;
}

std::string NewColumnStatements(bool captures_ddl) {
  return std::string(captures_ddl ? "" : kNewColumns);
}

std::string ValueRuleStatements(const SyncRequest& request) {
  std::string text;
  if (!request.bad_characters.empty()) {
    text += fmt::format("\n-- For a NUL, or bytes that are not text.\nREPLACEBADCHAR {}\n",
                        request.bad_characters);
  }
  if (!request.bad_dates.empty()) {
    text +=
        fmt::format("\n-- For dates such as 0000-00-00.\nREPLACEBADDATE {}\n", request.bad_dates);
  }
  return text;
}

}  // namespace trailgate
