#include "connectors/sql/part_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "connectors/sql/object_names.h"

namespace trailgate::sql {

template <typename Item, typename Test>
const Item* PartFinder::Best(const std::vector<Item>& items, const SchemaChange& change,
                             const Test& counts) const {
  const Item* best = nullptr;
  std::tuple<Likeness, bool, std::ptrdiff_t> highest;
  for (const Item& item : items) {
    const Likeness likeness = Compare(item.name, item.columns, change);
    const std::tuple rank(likeness, AreSameColumns(item.columns, change.columns),
                          -std::ssize(item.name));
    if (likeness != Likeness::kNone && counts(item) && rank > highest) {
      best = &item;
      highest = rank;
    }
  }
  return best;
}

const PresentTable::Part* PartFinder::FindPart(const SchemaChange& change) const {
  using Part = PresentTable::Part;
  return Best(table_.parts, change, [&](const Part& part) {
    return change.kind == SchemaChange::Kind::kDropConstraint ? part.unique || part.is_constraint
                                                              : part.kind == Part::Kind::kIndex;
  });
}

const PresentTable::Link* PartFinder::FindLink(const SchemaChange& change) const {
  using Link = PresentTable::Link;
  const auto known = std::ranges::find(table_.links, change.name, &Link::known_as);
  if (!change.name.empty() && known != table_.links.end()) {
    return &*known;
  }
  return Best(table_.links, change, [&](const Link& link) { return link.table == table_.name; });
}

bool PartFinder::IsMadeBy(const PresentTable::Part& part, const SchemaChange& change) const {
  return part.unique == change.unique && AreSameColumns(part.columns, change.columns) &&
         Compare(part.name, part.columns, change) >= Likeness::kUnnamed;
}

PartFinder::Likeness PartFinder::Compare(const std::string& name,
                                         std::span<const std::string> columns,
                                         const SchemaChange& change) const {
  const std::string& table = table_.name.name;
  // MySQL keeps a name as it is, unless it is too long. So does a plain copy in any engine.
  const bool keeps_name = to_ == Dialect::kMysql && change.name.size() <= kLongestName;
  if (!change.name.empty() &&
      IsCalled(name, keeps_name ? change.name : PartName(change.name, source_, table))) {
    return Likeness::kUsual;
  }
  if (!change.name.empty() && IsCalled(name, change.name)) {
    return Likeness::kOtherSpelling;
  }
  // MySQL calls an index that was given no name after its column.
  const std::string stem = change.columns.empty()
                               ? "_" + change.name
                               : fmt::format("_{}", fmt::join(change.columns, "_"));
  if ((from_ == Dialect::kMysql || change.name.empty()) &&
      (IsCalled(name, PartName(stem + "_idx", "", table)) ||
       IsCalled(name, PartName(stem + "_key", "", table)))) {
    return Likeness::kUnnamed;
  }
  // A table that is renamed keeps the names of its parts, which start with its old one.
  const std::string_view whole = WithoutSpareSuffix(name);
  const bool has_same_columns = !columns.empty() && AreSameColumns(columns, change.columns);
  const bool ends_alike = whole == change.name || whole.ends_with("_" + change.name);
  const bool may_be_cut = whole.size() < name.size();
  const bool is_earlier =
      change.columns.empty() ? ends_alike : has_same_columns && (ends_alike || may_be_cut);
  return is_earlier && !keeps_name ? Likeness::kEarlierTable : Likeness::kNone;
}

bool PartFinder::IsCalled(const std::string& name, const std::string& wanted) const {
  return (from_ == Dialect::kMysql ? EqualsIgnoreCase(name, wanted) : name == wanted) ||
         name == SpareName(wanted, table_.name.name);
}

bool AreSameColumns(std::span<const std::string> left, std::span<const std::string> right) {
  return std::ranges::equal(left, right, EqualsIgnoreCase);
}

}  // namespace trailgate::sql
