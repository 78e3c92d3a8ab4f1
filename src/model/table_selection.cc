#include "model/table_selection.h"

#include <algorithm>

namespace trailgate {
namespace {

bool AnyMatches(const std::vector<TablePattern>& patterns, const ListedTable& table) {
  return std::ranges::any_of(patterns,
                             [&](const TablePattern& pattern) { return Matches(pattern, table); });
}

}  // namespace

bool Exclusions::Remove(const TablePattern& pattern, const ListedTable& table) const {
  return (!spare_named_tables || HasWildcard(pattern)) && AnyMatches(patterns, table);
}

const TableSelection::Entry* TableSelection::Find(const ListedTable& table) const {
  const Entry* by_wildcard = nullptr;
  for (const Entry& entry : entries) {
    if (!exclusions.Admit(entry.pattern, table)) {
      continue;
    }
    if (!HasWildcard(entry.pattern)) {
      return &entry;
    }
    if (by_wildcard == nullptr) {
      by_wildcard = &entry;
    }
  }
  return by_wildcard;
}

bool TableSelection::Excludes(const ListedTable& table) const {
  return AnyMatches(exclusions.patterns, table) && Find(table) == nullptr;
}

}  // namespace trailgate
