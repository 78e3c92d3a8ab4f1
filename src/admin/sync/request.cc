#include "admin/sync/request.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace trailgate {
namespace {

std::string OptionsFor(std::string_view option, const std::vector<TablePattern>& patterns) {
  std::set<std::string> sorted;
  for (TablePattern pattern : patterns) {
    pattern.schema.text = Folded(pattern.schema);
    pattern.table.text = Folded(pattern.table);
    sorted.insert(ToString(pattern));
  }
  std::string text;
  for (const std::string& pattern : sorted) {
    text += fmt::format(" {} {}", option, Quoted(pattern, '\''));
  }
  return text;
}

}  // namespace

std::string ToString(const SyncScope& scope) {
  return "trailgate sync" + OptionsFor("--tables", scope.tables) +
         OptionsFor("--exclude", scope.excluded) + (scope.history ? " --history" : "");
}

SyncScope ScopeOf(const Feed& feed) {
  const GroupSettings& extract = feed.upstream.front().settings;
  SyncScope scope{.excluded = extract.exclusions.patterns};
  scope.tables.reserve(extract.rules.size());
  for (const TableRule& rule : extract.rules) {
    scope.tables.push_back(rule.source);
  }
  scope.history = std::ranges::any_of(feed.replicat.settings.rules, [](const TableRule& rule) {
    return rule.toggles.insert_all_records;
  });
  return scope;
}

}  // namespace trailgate
