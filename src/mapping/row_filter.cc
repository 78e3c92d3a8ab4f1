#include "mapping/row_filter.h"

#include <fmt/core.h>

#include <algorithm>

namespace trailgate {
namespace {

std::optional<std::size_t> FirstAbsent(const std::vector<std::size_t>& columns,
                                       std::span<const Value> image) {
  const auto absent =
      std::ranges::find_if(columns, [&](std::size_t column) { return image[column].IsAbsent(); });
  return absent == columns.end() ? std::nullopt : std::optional(*absent);
}

}  // namespace

bool Includes(const OperationSet& set, Operation operation) {
  switch (operation) {
    case Operation::kInsert:
      return set.inserts;
    case Operation::kUpdate:
      return set.updates;
    default:
      return set.deletes;
  }
}

RowFilter::RowFilter(RuleScope& scope) : scope_(scope) {
  const Toggles& toggles = scope.Rule().toggles;
  const bool is_mirror =
      !toggles.insert_all_records && !toggles.insert_updates && !toggles.insert_deletes;
  for (const Filter& filter : scope.Rule().filters) {
    std::unique_ptr<CompiledExpression> condition = scope.Compile(filter.condition);
    const bool decides_membership = is_mirror && condition->Needs().row_only &&
                                    filter.tested == OperationSet() && !filter.raise_error;
    tests_.push_back({&filter, std::move(condition), decides_membership});
  }
}

std::optional<Passage> RowFilter::Judge(Operation operation, const ChangeContext& change) {
  if (tests_.empty()) {
    return Passage{operation};
  }
  const Verdict was = operation == Operation::kInsert ? Verdict::kFails : JudgeOldRow(change);
  Verdict is = operation == Operation::kDelete ? was : Verdict::kPasses;
  bool may_enter = false;
  for (Test& test : tests_) {
    if (!test.decides_membership) {
      if (Includes(test.filter->tested, operation) && !Lets(test, change, is != Verdict::kFails)) {
        return std::nullopt;
      }
    } else if (operation != Operation::kDelete && is != Verdict::kFails) {
      const Verdict verdict = JudgeNewRow(test, change);
      is = verdict == Verdict::kPasses ? is : verdict;
      may_enter = may_enter || (verdict == Verdict::kPasses && !IsUnchanged(test, change));
    }
    // Later tests may rely on earlier ones having passed.
    if (is == Verdict::kFails && was == Verdict::kFails) {
      return std::nullopt;
    }
  }
  if (operation == Operation::kInsert) {
    return Passage{operation};
  }
  // If the row is missing, nobody can tell whether it should be, so that must stop the group.
  if (is == Verdict::kUnknown && may_enter) {
    return Passage{Operation::kUpdate};
  }
  return Cross(was, operation == Operation::kDelete ? Verdict::kFails : is);
}

std::optional<Passage> RowFilter::Cross(Verdict was, Verdict is) {
  if (is == Verdict::kUnknown) {
    return Passage{Operation::kUpdate, IfMissing::kIgnore};
  }
  if (is == Verdict::kPasses) {
    return Passage{.operation = Operation::kUpdate,
                   .if_missing = was == Verdict::kPasses ? IfMissing::kRefuse : IfMissing::kInsert,
                   .enters = was == Verdict::kFails};
  }
  return Passage{Operation::kDelete,
                 was == Verdict::kPasses ? IfMissing::kRefuse : IfMissing::kIgnore};
}

bool RowFilter::PassesTruncate(const ChangeContext& change) {
  return std::ranges::all_of(tests_, [&](Test& test) {
    const Dependencies& needs = test.condition->Needs();
    return !needs.columns.empty() || !needs.before_columns.empty() ||
           test.filter->tested != OperationSet() || test.condition->Test(change).value_or(true);
  });
}

std::optional<std::size_t> RowFilter::UnloggedColumn(bool target_is_shared) const {
  for (const Test& test : tests_) {
    const bool shared = target_is_shared || Mentions(test.filter->condition, "RANGE");
    if (test.decides_membership ? !shared : !test.filter->tested.deletes) {
      continue;
    }
    for (const std::size_t column : test.condition->Needs().columns) {
      if (!scope_.Source().columns[column].logs_old_value &&
          (test.decides_membership || !scope_.Guards(column))) {
        return column;
      }
    }
  }
  return std::nullopt;
}

bool RowFilter::Lets(Test& test, const ChangeContext& change, bool may_raise) const {
  if (test.filter->raise_error && !may_raise) {
    return true;
  }
  const std::optional<bool> result = test.condition->Test(change);
  if (!result) {
    const auto absent = FirstAbsent(test.condition->Needs().columns, change.image);
    if (absent && !scope_.Guards(*absent)) {
      throw scope_.NotLogged("a filter", *absent);
    }
  }
  const bool passes = result.value_or(false);
  if (!passes && test.filter->raise_error) {
    throw Error(ErrorCode::kRowRefused,
                fmt::format("a change to {} with CSN {} failed a FILTER, which raises error {}",
                            ToString(scope_.Source().table.name), change.transaction.csn,
                            *test.filter->raise_error),
                "change the FILTER, or remove its RAISEERROR", test.filter->condition.where);
  }
  return passes;
}

// An update leaves out large values that it did not change. Where the test needs only those, the
// row stays on whichever side it was.
RowFilter::Verdict RowFilter::JudgeNewRow(Test& test, const ChangeContext& change) const {
  const std::vector<std::size_t>& columns = test.condition->Needs().columns;
  const std::optional<std::size_t> absent = FirstAbsent(columns, change.after);
  if (!absent || change.before.empty()) {
    return Lets(test, change, false) ? Verdict::kPasses : Verdict::kFails;
  }
  if (IsUnchanged(test, change)) {
    return Verdict::kUnknown;
  }
  const std::optional<bool> result = test.condition->Test(change);
  if (!result || (!*result && scope_.Guards(*absent))) {
    throw scope_.NotLogged("a filter", *absent);
  }
  return *result ? Verdict::kPasses : Verdict::kFails;
}

bool RowFilter::IsUnchanged(const Test& test, const ChangeContext& change) {
  return !change.before.empty() &&
         std::ranges::all_of(test.condition->Needs().columns, [&](std::size_t column) {
           return change.after[column].IsAbsent() || change.after[column] == change.before[column];
         });
}

RowFilter::Verdict RowFilter::JudgeOldRow(ChangeContext change) {
  change.image = change.before;
  Verdict verdict = Verdict::kPasses;
  for (Test& test : tests_) {
    if (!test.decides_membership) {
      continue;
    }
    if (FirstAbsent(test.condition->Needs().columns, change.before)) {
      verdict = Verdict::kUnknown;
    } else if (!test.condition->Test(change).value_or(false)) {
      return Verdict::kFails;
    }
  }
  return verdict;
}

}  // namespace trailgate
