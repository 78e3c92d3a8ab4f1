#include "admin/sync/history_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "mapping/target_names.h"

namespace trailgate {
namespace {

std::string FreePrefix(const TableSchema& table) {
  std::string prefix(kHistoryPrefix);
  const auto has_prefix = [&](const Column& column) {
    return LowerCase(column.name).starts_with(prefix);
  };
  for (int number = 2; std::ranges::any_of(table.columns, has_prefix); ++number) {
    prefix = fmt::format("tg{}_", number);
  }
  return prefix;
}

}  // namespace

std::vector<HistoryNames> UnusualHistoryNames(
    std::span<const std::shared_ptr<const TableSchema>> tables, bool keeps_schemas,
    std::size_t longest_name) {
  // Some engines take names that differ in case for the same.
  std::set<TableName> taken;
  const auto claim = [&](const TableName& source, const std::string& name) {
    return name.size() <= longest_name &&
           taken.insert({keeps_schemas ? source.schema : "", LowerCase(name)}).second;
  };
  // Each partition is described under its table's name.
  std::map<TableName, HistoryNames> histories;
  for (const std::shared_ptr<const TableSchema>& table : tables) {
    const TableName& name = table->table.name;
    histories[name] = {.source = name, .prefix = FreePrefix(*table)};
    claim(name, name.name);
  }
  // The usual names are handed out first, so that no shortened one takes any of them.
  for (auto& [name, history] : histories) {
    const std::string usual = name.name + std::string(kHistorySuffix);
    history.table = claim(name, usual) ? usual : "";
  }
  std::vector<HistoryNames> unusual;
  for (auto& [name, history] : histories) {
    const bool is_usual = !history.table.empty() && history.prefix == kHistoryPrefix;
    for (int number = 1; history.table.empty(); ++number) {
      const std::string suffix =
          std::string(kHistorySuffix) + (number == 1 ? "" : std::to_string(number));
      const std::string other = WithSuffix(name.name, suffix, longest_name);
      history.table = claim(name, other) ? other : "";
    }
    if (!is_usual) {
      unusual.push_back(history);
    }
  }
  return unusual;
}

}  // namespace trailgate
