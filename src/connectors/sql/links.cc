#include "connectors/sql/links.h"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "base/text.h"

namespace trailgate::sql {

using Action = TableDefinition::ForeignKey::Action;

Copies::Copies(std::span<const TablePair> copies) {
  for (const TablePair& copy : copies) {
    targets_.emplace(copy.source, copy.target);
  }
}

std::optional<TableName> Copies::Of(const TableName& source,
                                    const TableMaker::NewTable& asker) const {
  const auto copy = targets_.find(source);
  if (copy == targets_.end()) {
    return std::nullopt;
  }
  // Of several copies of a table that points at itself, each does so.
  return source == asker.like->name ? asker.name : copy->second;
}

std::string ActionsSql(const TableDefinition::ForeignKey& key) {
  const auto clause = [](std::string_view event, Action action) {
    constexpr auto kWords =
        std::to_array<std::string_view>({"", "RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT"});
    return action == Action::kNoAction
               ? std::string()
               : fmt::format(" ON {} {}", event, kWords.at(static_cast<std::size_t>(action)));
  };
  return clause("UPDATE", key.on_update) + clause("DELETE", key.on_delete);
}

bool Cascades(const TableDefinition::ForeignKey& key) {
  return key.on_delete >= Action::kCascade || key.on_update >= Action::kCascade;
}

void WarnOfUncopiedParent(Log& log, const TableName& table, const TableName& parent) {
  log.Warning(fmt::format("{} is made without its link to {}, which has no plain copy here.",
                          ToString(table), ToString(parent)));
}

std::string QuotedColumns(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names) {
    list += (list.empty() ? "" : ", ") + Quoted(name, '"');
  }
  return list;
}

std::string QuotedColumns(const TableDefinition& table, std::span<const std::size_t> columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t column : columns) {
    names.push_back(table.columns[column].name);
  }
  return QuotedColumns(names);
}

}  // namespace trailgate::sql
