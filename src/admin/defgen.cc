#include "admin/defgen.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "connectors/open.h"
#include "home/credentials.h"
#include "params/definitions.h"
#include "params/load.h"
#include "params/scoped_environment.h"

namespace trailgate {
namespace {

// A wildcard may match nothing, as long as another entry matches something.
void CheckMatches(const TableSelection& selection, const Definitions& tables) {
  for (const TableSelection::Entry& entry : selection.entries) {
    const auto matches = [&](const auto& schema) { return Matches(entry.pattern, schema->table); };
    if (tables.empty() || (!HasWildcard(entry.pattern) && std::ranges::none_of(tables, matches))) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("TABLE {} selects no table", ToString(entry.pattern)),
                  "check the name, the database and any TABLEEXCLUDE", entry.pattern.where);
    }
  }
}

std::shared_ptr<const TableSchema> WithDeclaredKey(const TableSchema& table,
                                                   const TableSelection::Entry& entry) {
  auto keyed = std::make_shared<TableSchema>(table);
  for (Column& column : keyed->columns) {
    column.in_key = false;
  }
  const std::vector<std::string_view> names = NamesOf(table.columns);
  for (const Name& name : entry.columns) {
    keyed->columns[RequireColumn(name, names, table.table.name, entry.pattern.where)].in_key = true;
  }
  return keyed;
}

std::string KeptText(const DefgenSettings& settings) {
  if (!settings.append || !PathExists(settings.output)) {
    return "";
  }
  std::string text = ReadWholeFile(settings.output, kMostDefinitionsBytes);
  if (!text.empty() && !text.ends_with('\n')) {
    text += '\n';
  }
  return text;
}

}  // namespace

void RunDefgen(const std::filesystem::path& parameter_file, Log& log) {
  const DefgenSettings settings = LoadDefgenSettings(parameter_file, LoadGlobals());
  for (const std::string& note : settings.notes) {
    log.Info(note);
  }
  const ScopedEnvironment environment(settings.environment);
  Definitions tables =
      OpenCaptureSetup(WithCredentials(settings.database), log)->DescribeTables(settings.tables);
  CheckMatches(settings.tables, tables);
  for (std::shared_ptr<const TableSchema>& table : tables) {
    const TableSelection::Entry* const entry = settings.tables.Find(table->table);
    if (entry != nullptr && !entry->columns.empty()) {
      table = WithDeclaredKey(*table, *entry);
    }
    if (std::ranges::none_of(table->columns, &Column::in_key)) {
      log.Warning(fmt::format(
          "Table {} has no key, so all its columns will identify a row. KEYCOLS can name a key.",
          ToString(table->table.name)));
    }
  }
  const std::filesystem::path output = settings.output;
  CreateFolders(output.parent_path());
  ReplaceFileDurably(output, KeptText(settings) + FormatDefinitions(tables));
  log.Info(
      fmt::format("Definitions generated for {} table(s) in {}", tables.size(), settings.output));
}

}  // namespace trailgate
