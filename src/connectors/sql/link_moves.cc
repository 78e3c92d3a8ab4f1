#include "connectors/sql/link_moves.h"

#include <algorithm>

namespace trailgate::sql {
namespace {

bool IsOneRetyped(const Alteration& change, const std::vector<std::string>& columns) {
  return std::ranges::any_of(columns, [&](const std::string& name) {
    const std::optional<std::size_t> place = change.PlaceOf(name);
    return place && change.columns[*place].retypes;
  });
}

bool LosesItsIndex(const Alteration& change, const std::vector<std::string>& columns,
                   bool only_unique) {
  return std::ranges::any_of(change.dropped_parts, [&](const PresentTable::Part* part) {
    return (part->unique || !only_unique) && part->columns.size() >= columns.size() &&
           std::is_permutation(columns.begin(), columns.end(), part->columns.begin());
  });
}

void FollowRenames(const Alteration& change, TableName& table, std::vector<std::string>& columns) {
  table = change.new_name.value_or(table);
  for (std::string& name : columns) {
    if (const std::optional<std::size_t> place = change.PlaceOf(name)) {
      name = change.after.columns[*place].name;
    }
  }
}

}  // namespace

LinkMoves MoveLinks(const PresentTable& table, const Alteration& change, Dialect to,
                    bool frees_table) {
  // MySQL wants an index at both ends, and takes any.
  const bool to_mysql = to == Dialect::kMysql;
  LinkMoves moves;
  for (const PresentTable::Link& link : table.links) {
    if (std::ranges::count(change.dropped_links, &link) != 0) {
      moves.removed.push_back(link);
      continue;
    }
    const bool starts_here = link.table == table.name;
    const bool ends_here = link.parent == table.name;
    const bool blocks_start =
        starts_here && (IsOneRetyped(change, link.columns) ||
                        (to_mysql && LosesItsIndex(change, link.columns, false)));
    const bool blocks_end = ends_here && (IsOneRetyped(change, link.parent_columns) ||
                                          LosesItsIndex(change, link.parent_columns, !to_mysql));
    if (!blocks_start && !blocks_end && (starts_here || !frees_table)) {
      continue;
    }
    moves.removed.push_back(link);
    PresentTable::Link& later = moves.restored.emplace_back(link);
    if (starts_here) {
      FollowRenames(change, later.table, later.columns);
    }
    if (ends_here) {
      FollowRenames(change, later.parent, later.parent_columns);
    }
  }
  return moves;
}

}  // namespace trailgate::sql
