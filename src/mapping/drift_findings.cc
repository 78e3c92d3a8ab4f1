#include "mapping/drift_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "mapping/routing.h"
#include "mapping/table_map.h"
#include "mapping/table_signs.h"

namespace trailgate {
namespace {

template <typename Named>
std::optional<std::size_t> PlaceAmong(const std::vector<Named>& columns, const std::string& name) {
  return FindName({name, true}, NamesOf(columns));
}

std::string FirstWordOf(const ColumnType& type) {
  return type.native.substr(0, type.native.find_first_of("( "));
}

class DriftExaminer {
 public:
  explicit DriftExaminer(const Drift& drift) : drift_(drift) {}

  DriftFindings Examine() {
    for (const TableChange& change : drift_.changes) {
      Take(change);
    }
    if (!shuffled_.empty() && HasOldRows() && !IsShuffledAlike()) {
      ObjectToShuffle();
    }
    return std::move(findings_);
  }

 private:
  void Take(const TableChange& change) {
    using enum TableChange::Kind;
    if (change.kind == kReplaced || change.kind >= kMadeAgain || drift_.target.is_published) {
      TakeUnlogged(change);
    } else if (change.kind == kAdded) {
      TakeNew(change);
    } else if (change.kind == kRenamed || change.kind == kMayBeRenamed) {
      TakeRenamed(change);
    } else if ((change.kind == kRemade || change.kind == kMoved) && Partner(change.after.name)) {
      shuffled_.push_back(change.after.name);
      if (change.kind == kRemade) {
        remade_.push_back(change.after);
      }
    } else if (change.kind == kRetyped) {
      TakeRetyped(change);
    } else if (change.kind == kWidened) {
      TakeWidened(change);
    }
  }

  void ObjectToShuffle() {
    const bool types_fit = std::ranges::all_of(shuffled_, [&](const std::string& name) {
      return HoldsItsKind(
          drift_.source.columns[PlaceAmong(drift_.source.columns, name).value_or(0)]);
    });
    const Objection objection{
        "has old rows whose values may now belong under other names, or under none",
        "make the same change to it", types_fit};
    if (remade_.size() < shuffled_.size()) {
      findings_.objections.push_back(objection);
      return;
    }
    for (const Column& column : remade_) {
      findings_.revived.emplace_back(column, objection);
    }
  }

  void TakeUnlogged(const TableChange& change) {
    using enum TableChange::Kind;
    if (change.kind == kMissedChanges && drift_.keeps_history) {
      findings_.objections.push_back({"may lack the versions that those made"});
    }
    if (!HasOldRows()) {
      return;
    }
    if (change.kind == kLostRows) {
      if (!KeepsTruncatedRows(drift_.rule)) {
        findings_.objections.push_back(
            {"may still have its rows, which IGNORETRUNCATES would allow", "remove those rows",
             true});
      }
    } else if (change.kind == kMissedChanges) {
      findings_.objections.push_back({.why = "may lack them too", .load_mends = true});
    } else if (change.kind == kReplaced || change.kind == kMadeAgain) {
      findings_.objections.push_back(
          {"has the rows of the old table", "give it the rows of the new one", true});
    } else if (change.kind == kGainedRows) {
      findings_.objections.push_back({"may lack those rows", "give it those rows", true});
    } else if (change.after.name.empty()) {
      findings_.objections.push_back({.why = "has rows as they were before", .load_mends = true});
    } else {
      TakeNewValues(change);
    }
  }

  void TakeNewValues(const TableChange& change) {
    using enum TableChange::Kind;
    using enum Objection::Proof;
    const TargetColumn* const partner = Partner(change.after.name);
    const bool is_computed_from = ComputesFromColumn(drift_.rule, change.after.name);
    if (partner == nullptr && !is_computed_from) {
      return;
    }
    Objection objection{
        .why = fmt::format("may have the old values of {}", change.after.name),
        .alteration = change.old_label.empty() && change.new_label.empty()
                          ? "change its values alike"
                          : "rename the label there too, or update the rows that have it",
        .load_mends = true,
        .proof = is_computed_from ? kNone : kAllRows};
    if (change.kind == kStoredAnew) {
      const bool is_altered_too = partner != nullptr && IsRetyped(*partner);
      if (is_altered_too && is_computed_from) {
        return;
      }
      objection.proof = is_altered_too ? kNoDifference : kSomeRows;
    } else if (is_computed_from) {
      objection.why = fmt::format("has rows that were chosen or computed by the old values of {}",
                                  change.after.name);
      objection.alteration.clear();
    } else if (change.kind == kRelabelled) {
      objection.why = fmt::format("has rows with the label '{}'", change.old_label);
      findings_.relabelled.emplace_back(change, objection);
      return;
    }
    findings_.objections.push_back(objection);
  }

  void TakeNew(const TableChange& change) {
    const TargetColumn* const partner = Partner(change.after.name);
    if (partner == nullptr) {
      findings_.unpaired.push_back(change);
      return;
    }
    if (!HasOldRows() || !EqualsIgnoreCase(partner->name, change.after.name)) {
      return;
    }
    if (std::ranges::count(drift_.leftovers, partner->name) == 0) {
      findings_.paired.push_back(change.after);
      return;
    }
    findings_.revived.emplace_back(
        change.after,
        Objection{.why = fmt::format("may still have the values of the column {} that was dropped",
                                     partner->name),
                  .load_mends = HoldsItsKind(change.after)});
  }

  void TakeRenamed(const TableChange& change) {
    const std::string& old_name = change.before.name;
    const bool is_paired = Partner(change.after.name) != nullptr;
    const std::optional<std::size_t> left = PlaceAmong(drift_.target.columns, old_name);
    // A name in another letter case finds the renamed column itself.
    const std::optional<std::size_t> heir = PlaceAmong(drift_.source.columns, old_name);
    const bool is_reused = heir && drift_.source.columns[*heir].name != change.after.name;
    if (!is_paired) {
      findings_.unpaired.push_back(change);
    }
    if (left && is_reused && is_paired) {
      shuffled_.push_back(old_name);
    } else if (left && (!is_paired || (HasOldRows() && !drift_.use.filled.contains(*left)))) {
      const std::string rename =
          fmt::format("rename its column {} to {}", old_name, change.after.name);
      findings_.objections.push_back(
          {fmt::format("still has column {}", old_name),
           change.kind == TableChange::Kind::kRenamed
               ? rename
               : fmt::format("{}, or drop the one and add the other", rename)});
    }
  }

  void TakeRetyped(const TableChange& change) {
    const TargetColumn* const partner = Partner(change.after.name);
    if (partner == nullptr || !HasOldRows() || IsRetyped(*partner) || IsAlike(*partner, change)) {
      return;
    }
    DoubtValues(*partner, HoldsItsKind(change.after));
  }

  // Numbers often get a wider type together with another unit.
  void TakeWidened(const TableChange& change) {
    const ColumnType& before = change.before.type;
    const ColumnType& after = change.after.type;
    const bool is_number =
        before.logical == LogicalType::kInteger || before.logical == LogicalType::kDecimal;
    const bool is_stored_anew =
        FirstWordOf(before) != FirstWordOf(after) || before.scale != after.scale;
    const TargetColumn* const partner = Partner(change.after.name);
    if (is_number && is_stored_anew && partner != nullptr && HasOldRows() &&
        partner->type.native == before.native) {
      DoubtValues(*partner, false);
    }
  }

  void DoubtValues(const TargetColumn& column, bool load_mends) {
    findings_.objections.push_back(
        {.why = fmt::format("has old values of {} that the source may have rounded or converted",
                            column.name),
         .alteration =
             fmt::format("retype its column {} so that its values change alike", column.name),
         .load_mends = load_mends,
         .is_about_type = true});
  }

  [[nodiscard]] bool HasOldRows() const { return !drift_.keeps_history && !drift_.empties; }

  [[nodiscard]] const TargetColumn* Partner(const std::string& name) const {
    const auto found = drift_.use.partners.find(name);
    return found == drift_.use.partners.end() ? nullptr : &drift_.target.columns[found->second];
  }

  [[nodiscard]] bool HoldsItsKind(const Column& column) const {
    const TargetColumn* const partner = Partner(column.name);
    return partner == nullptr || partner->type.native == column.type.native ||
           (partner->ReadAs() == column.type.logical && partner->ReadAs() != LogicalType::kOther);
  }

  [[nodiscard]] bool IsRetyped(const TargetColumn& column) const {
    const std::optional<std::size_t> place = PlaceAmong(drift_.target_before, column.name);
    const std::string earlier = place ? drift_.target_before[*place].type.native : "";
    return !earlier.empty() && earlier != column.type.native;
  }

  // It holds no value that the change could have altered.
  [[nodiscard]] static bool IsAlike(const TargetColumn& column, const TableChange& change) {
    const ColumnType& type = change.after.type;
    const bool is_told_by_limits =
        type.logical != LogicalType::kOther && column.type.padded == type.padded &&
        (type.logical != LogicalType::kJson || type.logical != change.before.type.logical);
    return column.type.native == type.native ||
           (is_told_by_limits && column.ReadAs() == type.logical && HoldsAllOf(type, column.type));
  }

  // The only sign of it is that those columns have moved, and into the source's order.
  [[nodiscard]] bool IsShuffledAlike() const {
    std::vector<std::size_t> places;
    for (const Column& column : drift_.source.columns) {
      if (const auto found = drift_.use.partners.find(column.name);
          found != drift_.use.partners.end() && !column.never_logged) {
        places.push_back(found->second);
      }
    }
    const auto has_moved = [&](const std::string& name) {
      return PlaceAmong(drift_.target.columns, name) != PlaceAmong(drift_.target_before, name);
    };
    return !drift_.has_earlier_rows && drift_.source.is_ordered && std::ranges::is_sorted(places) &&
           std::ranges::all_of(shuffled_, has_moved);
  }

  const Drift& drift_;
  // Names that may have passed to another column.
  std::vector<std::string> shuffled_;
  // Those of them that were dropped and added again.
  std::vector<Column> remade_;
  DriftFindings findings_;
};

}  // namespace

ColumnUse FindColumnUse(const RuleContext& context, TableRule rule, const TableSchema& source,
                        std::shared_ptr<const TargetTable> target) {
  if (!rule.column_map) {
    rule.column_map = ColumnMap{.use_defaults = true};
  }
  const TableMap map(context, rule, source, std::move(target));
  const Pairing& pairing = map.Columns();
  ColumnUse use;
  for (std::size_t index = 0; index < pairing.sources.size(); ++index) {
    const std::size_t to = pairing.layout.columns[index].index;
    use.filled.insert(to);
    for (const std::size_t from : pairing.sources[index].inputs) {
      const auto [partner, is_first] = use.partners.try_emplace(source.columns[from].name, to);
      if (pairing.sources[index].expression == nullptr) {
        partner->second = to;
      }
    }
  }
  for (const ComputedColumn& computed : pairing.layout.computed) {
    use.filled.insert(computed.index);
  }
  return use;
}

std::vector<std::string> FindLeftovers(std::vector<std::string> earlier,
                                       std::span<const TableChange> changes,
                                       const TableSchema& source, const TargetTable& target) {
  for (const TableChange& change : changes) {
    if (change.kind == TableChange::Kind::kDropped ||
        change.kind == TableChange::Kind::kMayBeRenamed) {
      earlier.push_back(change.before.name);
    }
  }
  std::vector<std::string> leftovers;
  for (const std::string& name : earlier) {
    const std::optional<std::size_t> place = PlaceAmong(target.columns, name);
    if (place && !PlaceAmong(source.columns, name)) {
      leftovers.push_back(target.columns[*place].name);
    }
  }
  return leftovers;
}

void KeepThoseThatMakeNoMessage(const TableSchema& before, std::vector<TableChange>& changes) {
  using enum TableChange::Kind;
  std::erase_if(changes, [&](const TableChange& change) {
    switch (change.kind) {
      case kAdded:
      case kRenamed:
      case kMayBeRenamed:
        // Readers know that name as another column's.
        return std::ranges::count(before.columns, change.after.name, &Column::name) == 0;
      case kRetyped:
        return change.after.type.scale >= change.before.type.scale;
      default:
        return change.kind == kDropped || change.kind == kWidened || change.kind == kRekeyed;
    }
  });
}

DriftFindings ExamineDrift(const Drift& drift) {
  return DriftExaminer(drift).Examine();
}

}  // namespace trailgate
