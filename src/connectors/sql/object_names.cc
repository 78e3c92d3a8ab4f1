#include "connectors/sql/object_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace trailgate::sql {

std::string PartName(std::string_view part, std::string_view from, std::string_view to) {
  const std::string name = part.starts_with(from)
                               ? fmt::format("{}{}", to, part.substr(from.size()))
                               : fmt::format("{}_{}", to, part);
  return name.size() <= kLongestName && name != to ? name : SpareName(name, to);
}

std::string IndexName(const TableDefinition& table, const TableDefinition::Index& index,
                      std::string_view to) {
  if (!index.name.empty()) {
    return PartName(index.name, table.name.name, to);
  }
  std::string name;
  for (const std::size_t column : index.columns) {
    name += '_' + table.columns[column].name;
  }
  return PartName(name + (index.unique ? "_key" : "_idx"), "", to);
}

std::string WithSuffix(std::string_view name, std::string_view suffix) {
  return std::string(CutToBytes(name, kLongestName - suffix.size())).append(suffix);
}

std::string SpareName(std::string_view name, std::string_view table) {
  const std::size_t hash = std::hash<std::string>()(fmt::format("{}.{}", table, name));
  return WithSuffix(name, fmt::format("_{:08x}", static_cast<std::uint32_t>(hash)));
}

std::string_view WithoutSpareSuffix(std::string_view name) {
  constexpr std::size_t kSuffixBytes = 9;
  const std::size_t start = name.find_last_not_of("0123456789abcdef");
  const bool is_spare =
      start != std::string_view::npos && start + kSuffixBytes == name.size() && name[start] == '_';
  return is_spare ? name.substr(0, start) : name;
}

std::string FreeName(std::string name, std::string_view table,
                     const std::function<bool(const std::string&)>& is_taken) {
  while (is_taken(name)) {
    name = SpareName(name, table);
  }
  return name;
}

}  // namespace trailgate::sql
