#include "mapping/table_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "mapping/ddl_fit.h"

namespace trailgate {
namespace {

using TableChangeKind = TableChange::Kind;

std::vector<Column> LoggedColumnsOf(const TableSchema& table, bool with_numbers) {
  std::vector<Column> columns = table.columns;
  // One whose old values are logged is lacking only from the inserts of some session.
  std::erase_if(columns,
                [](const Column& column) { return column.never_logged && !column.logs_old_value; });
  for (Column& column : columns) {
    column.number = with_numbers ? column.number : 0;
    // They are the catalog's of a later time, and earlier releases did not record them.
    column.type.fields.clear();
  }
  return columns;
}

const Column* ColumnNamed(const std::vector<Column>& columns, const std::string& name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

const Column* ColumnNumbered(const std::vector<Column>& columns, std::uint32_t number) {
  const auto found = std::ranges::find(columns, number, &Column::number);
  return number == 0 || found == columns.end() ? nullptr : &*found;
}

bool AreBothNumbered(const Column& left, const Column& right) {
  return left.number != 0 && right.number != 0;
}

// The source had dropped the type before its log was read.
bool IsUnknownType(const ColumnType& type) {
  return type.logical == LogicalType::kOther && type.native.empty();
}

// Whether each value of the one type is the same value in the other.
bool KeepsEveryValue(const ColumnType& from, const ColumnType& to) {
  constexpr std::int32_t kMostIntegerDigits = 20;
  if (from.logical == LogicalType::kInteger && to.logical == LogicalType::kDecimal) {
    return HoldsAllOf(to, {.logical = to.logical, .length = kMostIntegerDigits, .scale = 0});
  }
  const bool has_only_a_name =
      from.logical == LogicalType::kOther || from.logical == LogicalType::kJson;
  return from.logical == to.logical && from.padded == to.padded && HoldsAllOf(to, from) &&
         (!has_only_a_name || from.native == to.native);
}

std::string KeyText(const std::vector<Column>& columns) {
  std::set<std::string> names;
  for (const Column& column : columns) {
    if (column.in_key) {
      names.insert(column.name);
    }
  }
  return fmt::to_string(fmt::join(names, ", "));
}

class TableComparer {
 public:
  TableComparer(const TableSchema& before, const TableSchema& after)
      : is_replaced_(before.identity != 0 && after.identity != 0 &&
                     before.identity != after.identity),
        is_ordered_(before.is_ordered && after.is_ordered),
        before_(LoggedColumnsOf(before, !is_replaced_)),
        after_(LoggedColumnsOf(after, !is_replaced_)) {}

  std::vector<TableChange> Compare() {
    if (is_replaced_) {
      changes_.push_back({TableChangeKind::kReplaced});
    }
    for (const Column& column : before_) {
      if (!ColumnNamed(after_, column.name) && !ColumnNumbered(after_, column.number)) {
        gone_.push_back(&column);
      }
    }
    for (const Column& column : after_) {
      Place(column);
    }
    for (const Column* const column : gone_) {
      changes_.push_back({.kind = TableChangeKind::kDropped, .before = *column});
    }
    // Partitions may differ in both.
    if (is_ordered_ && !is_replaced_) {
      CompareOrder();
      CompareKeys();
    }
    return std::move(changes_);
  }

 private:
  void Place(const Column& column) {
    const Column* const itself = ColumnNumbered(before_, column.number);
    const Column* const namesake = ColumnNamed(before_, column.name);
    if (itself != nullptr && itself != namesake) {
      changes_.push_back({TableChangeKind::kRenamed, *itself, column});
      CompareTypes(*itself, column);
    } else if (namesake != nullptr && (itself != nullptr || !AreBothNumbered(*namesake, column))) {
      CompareTypes(*namesake, column);
    } else if (namesake != nullptr && !ColumnNumbered(after_, namesake->number)) {
      changes_.push_back({TableChangeKind::kRemade, *namesake, column});
    } else if (const Column* const earlier = TakeLikeliestEarlier(column)) {
      changes_.push_back({TableChangeKind::kMayBeRenamed, *earlier, column});
      CompareTypes(*earlier, column);
    } else {
      changes_.push_back({.kind = TableChangeKind::kAdded, .after = column});
    }
  }

  void CompareTypes(const Column& before, const Column& after) {
    if (IsUnknownType(before.type) || IsUnknownType(after.type)) {
      return;
    }
    if (!KeepsEveryValue(before.type, after.type)) {
      changes_.push_back({TableChangeKind::kRetyped, before, after});
    } else if (before.type != after.type) {
      changes_.push_back({TableChangeKind::kWidened, before, after});
    }
  }

  // A rename may also move a column or change its type, but hardly both.
  const Column* TakeLikeliestEarlier(const Column& column) {
    const auto likeness = [&](const Column* gone) {
      if (is_replaced_ || AreBothNumbered(*gone, column)) {
        return 0;
      }
      const bool has_its_place =
          !is_ordered_ || KeptBefore(*gone, before_, after_) == KeptBefore(column, after_, before_);
      return (has_its_place ? 2 : 0) + (gone->type.logical == column.type.logical ? 1 : 0);
    };
    const auto best = std::ranges::max_element(gone_, {}, likeness);
    if (best == gone_.end() || likeness(*best) == 0) {
      return nullptr;
    }
    const Column* const earlier = *best;
    gone_.erase(best);
    return earlier;
  }

  // How many of the columns ahead of it in `own` are in `other` too.
  static std::ptrdiff_t KeptBefore(const Column& column, const std::vector<Column>& own,
                                   const std::vector<Column>& other) {
    return std::count_if(own.data(), &column, [&](const Column& earlier) {
      return ColumnNamed(other, earlier.name) != nullptr;
    });
  }

  void CompareOrder() {
    std::vector<Column> kept;
    std::ranges::copy_if(before_, std::back_inserter(kept), [&](const Column& column) {
      return ColumnNamed(after_, column.name) != nullptr;
    });
    auto next = kept.begin();
    for (const Column& column : after_) {
      const Column* const namesake = ColumnNamed(kept, column.name);
      if (namesake != nullptr && &*next++ != namesake && !AreBothNumbered(*namesake, column)) {
        changes_.push_back({TableChangeKind::kMoved, *namesake, column});
      }
    }
  }

  void CompareKeys() {
    const std::string before = KeyText(before_);
    const std::string after = KeyText(after_);
    if (before != after) {
      changes_.push_back({TableChangeKind::kRekeyed, {before}, {after}});
    }
  }

  bool is_replaced_;
  bool is_ordered_;
  std::vector<Column> before_;
  std::vector<Column> after_;
  // Those of `before_` that nothing has been found to have become.
  std::vector<const Column*> gone_;
  std::vector<TableChange> changes_;
};

std::string SentenceOn(const TableChange& change) {
  const std::string& name = change.after.name;
  switch (change.kind) {
    case TableChangeKind::kReplaced:
      return "another table has taken its name";
    case TableChangeKind::kAdded:
      return fmt::format("column {} was added", name);
    case TableChangeKind::kDropped:
      return fmt::format("column {} was dropped", change.before.name);
    case TableChangeKind::kRenamed:
      return fmt::format("column {} was renamed from {}", name, change.before.name);
    case TableChangeKind::kMayBeRenamed:
      return fmt::format("column {} may have been renamed from {}", name, change.before.name);
    case TableChangeKind::kRemade:
      return fmt::format("column {} was dropped and added again", name);
    case TableChangeKind::kMoved:
      return fmt::format("column {} has changed its place", name);
    case TableChangeKind::kRekeyed:
      return name.empty() ? "its key was dropped" : fmt::format("its key has become ({})", name);
    case TableChangeKind::kMadeAgain:
      return "it was dropped and made again";
    case TableChangeKind::kGainedRows:
      return "it has gained rows that were not logged, by an attached partition, a rename, or "
             "writes before its capture began";
    case TableChangeKind::kLostRows:
      return "a partition was detached or dropped";
    case TableChangeKind::kMissedChanges:
      return "its publication was altered for a while, so the trail may lack some of its changes";
    case TableChangeKind::kRewritten:
      return name.empty() ? "a column that the Extract reads has other values"
                          : fmt::format("the values of column {} were rewritten", name);
    case TableChangeKind::kStoredAnew:
      return fmt::format("column {} was rewritten as {}", name, change.after.type.native);
    case TableChangeKind::kRelabelled:
    case TableChangeKind::kLabelReused:
      return fmt::format("label '{}' in column {} was renamed to '{}'", change.old_label, name,
                         change.new_label);
    default:
      return fmt::format("column {} was retyped from {} to {}", name, change.before.type.native,
                         change.after.type.native);
  }
}

}  // namespace

std::vector<TableChange> CompareTables(const TableSchema& before, const TableSchema& after) {
  return TableComparer(before, after).Compare();
}

std::string DescribeChanges(std::span<const TableChange> changes) {
  std::vector<std::string> sentences;
  sentences.reserve(changes.size());
  std::ranges::transform(changes, std::back_inserter(sentences), SentenceOn);
  return fmt::to_string(fmt::join(sentences, ", and "));
}

TableSchema WithKnownFacts(const TableSchema& before, TableSchema after,
                           std::span<const TableChange> changes) {
  const auto unsettles = [](const TableChange& change) {
    return change.kind == TableChangeKind::kReplaced || change.kind == TableChangeKind::kMoved ||
           change.kind == TableChangeKind::kRenamed;
  };
  if (std::ranges::any_of(changes, unsettles)) {
    return after;
  }
  for (Column& column : after.columns) {
    const Column* const namesake = ColumnNamed(before.columns, column.name);
    if (column.number == 0 && namesake != nullptr) {
      column.number = namesake->number;
    }
    if (IsUnknownType(column.type) && namesake != nullptr) {
      column.type = namesake->type;
    }
  }
  return after;
}

}  // namespace trailgate
