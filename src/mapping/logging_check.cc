#include "mapping/logging_check.h"

#include <fmt/core.h>

#include <algorithm>

namespace trailgate {

bool WritesBeforeImages(const RuleScope& scope) {
  const Toggles& toggles = scope.Rule().toggles;
  return toggles.get_update_befores && toggles.operations.updates &&
         (toggles.insert_all_records || toggles.insert_updates ||
          scope.Settings().kind == GroupKind::kExtract);
}

std::optional<Error> FindLoggingError(const RuleScope& scope, const Pairing& pairing,
                                      const RowFilter& filter, bool target_is_shared) {
  const Toggles& toggles = scope.Rule().toggles;
  const auto is_lacking = [&](std::size_t column) {
    const Column& source = scope.Source().columns[column];
    return !source.logs_old_value && !source.never_logged && !scope.Guards(column);
  };
  std::string_view whole_rows = WritesBeforeImages(scope) ? "GETUPDATEBEFORES" : "";
  whole_rows = toggles.whole_updates ? "NOCOMPRESSUPDATES" : whole_rows;
  whole_rows = toggles.whole_deletes ? "NOCOMPRESSDELETES" : whole_rows;
  for (const ColumnSource& source : pairing.sources) {
    const auto lacking = std::ranges::find_if(source.inputs, is_lacking);
    if (!whole_rows.empty() && lacking != source.inputs.end()) {
      return scope.NotLogged(whole_rows, *lacking);
    }
  }
  const auto lacking = std::ranges::find_if(scope.BeforeColumns(), is_lacking);
  if (lacking != scope.BeforeColumns().end()) {
    return scope.NotLogged("@BEFORE", *lacking);
  }
  const std::optional<std::size_t> tested = filter.UnloggedColumn(target_is_shared);
  if (tested && toggles.operations.deletes) {
    return scope.NotLogged("a filter", *tested);
  }
  if (scope.Settings().kind == GroupKind::kReplicat && !scope.Rule().key_columns.empty()) {
    for (const std::size_t index : pairing.layout.key) {
      const std::vector<std::size_t>& inputs = pairing.sources[index].inputs;
      if (const auto key = std::ranges::find_if(inputs, is_lacking); key != inputs.end()) {
        return scope.NotLogged("KEYCOLS", *key);
      }
    }
  }
  return std::nullopt;
}

Error UserNotLogged(std::string_view what, const TableSchema& table, const Location& where) {
  const std::string name = ToString(table.table.name);
  return {ErrorCode::kNotSupported,
          fmt::format("{} needs to know who changes {}, and the source does not record that", what,
                      name),
          fmt::format("run ADD TRANDATA {}, USERNAME, which adds a trigger to the table", name),
          where};
}

}  // namespace trailgate
