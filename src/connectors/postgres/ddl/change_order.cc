#include "connectors/postgres/ddl/change_order.h"

#include <algorithm>
#include <set>
#include <utility>

namespace trailgate::postgres {
namespace {

// What loses a key, or a default, goes before what that pointed at. A table leaves its name before
// it is attached, and is detached before it takes one.
int StageOf(const TableChange& change) {
  const CatalogPart& table = change.Table();
  if (!table.Stays()) {
    return table.IsRemoved() ? 2 : 4;
  }
  if (std::ranges::any_of(change.Partitions(), &CatalogPart::IsAdded)) {
    return 3;
  }
  return std::ranges::any_of(change.Own("key"), &CatalogPart::IsRemoved) ? 0 : 1;
}

// Parents are made and altered before their children, and dropped after them.
std::multimap<std::int64_t, std::int64_t> WaitsAmong(const std::vector<TableChange>& changes) {
  std::multimap<std::int64_t, std::int64_t> waits;
  for (const TableChange& change : changes) {
    for (const CatalogPart& part : change.parts) {
      const ResultRow row = part.after.empty() ? part.Before() : part.After();
      const bool is_link = part.kind == "parent" || (part.kind == "key" && !change.Table().Stays());
      const std::int64_t parent = part.kind == "key" ? row.Id("confrelid") : part.id;
      if (is_link && parent != change.Subject()) {
        waits.insert(change.Table().IsRemoved() ? std::pair(parent, change.Subject())
                                                : std::pair(change.Subject(), parent));
      }
    }
  }
  return waits;
}

}  // namespace

std::vector<TableChange> InWorkableOrder(std::vector<TableChange> changes) {
  const auto waits = WaitsAmong(changes);
  std::map<std::int64_t, TableChange*> left;
  std::set<std::pair<int, std::int64_t>> queue;
  for (TableChange& change : changes) {
    left[change.Subject()] = &change;
    queue.emplace(StageOf(change), change.Subject());
  }
  const auto is_ready = [&](const auto& entry) {
    const auto [first, last] = waits.equal_range(entry.second);
    return std::none_of(first, last, [&](const auto& wait) { return left.contains(wait.second); });
  };
  std::vector<TableChange> ordered;
  ordered.reserve(changes.size());
  while (!queue.empty()) {
    const auto ready = std::ranges::find_if(queue, is_ready);
    const std::int64_t next =
        queue.extract(ready == queue.end() ? queue.begin() : ready).value().second;
    ordered.push_back(std::move(*left.extract(next).mapped()));
  }
  return ordered;
}

}  // namespace trailgate::postgres
