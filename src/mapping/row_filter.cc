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

RowFilter::RowFilter(RuleScope& scope, const TargetTable* target) : scope_(scope) {
  for (const Filter& filter : scope.Rule().filters) {
    Test test{&filter, scope.Compile(filter.condition)};
    test.inputs = scope.InputsOf(test.condition->Needs());
    test.role = RoleOf(test, target);
    tests_.push_back(std::move(test));
  }
}

RowFilter::Role RowFilter::RoleOf(const Test& test, const TargetTable* target) const {
  if (scope_.Rule().events || test.filter->tested != OperationSet() || test.filter->raise_error) {
    return Role::kGate;
  }
  const Toggles& toggles = scope_.Rule().toggles;
  const Dependencies& needs = test.condition->Needs();
  const bool mirrors_row = needs.row_only && !toggles.insert_all_records &&
                           !toggles.insert_updates && !toggles.insert_deletes;
  if (needs.lookups.empty()) {
    return mirrors_row ? Role::kMembership : Role::kGate;
  }
  // A look at the target's own row asks whether to overwrite it, not whether it belongs there.
  if (scope_.Settings().kind == GroupKind::kReplicat && scope_.LooksUpIn(target->name, needs)) {
    return Role::kGate;
  }
  return mirrors_row && needs.columns.empty() && scope_.LooksUpByRowAlone(needs)
             ? Role::kLookupMembership
             : Role::kLookupGate;
}

std::optional<Filtered> RowFilter::Judge(Operation operation, const ChangeContext& change) {
  if (tests_.empty()) {
    return Filtered{operation};
  }
  Finding finding{.was = operation == Operation::kInsert ? Verdict::kFails : JudgeOldRow(change)};
  finding.is = operation == Operation::kDelete ? finding.was : Verdict::kPasses;
  for (Test& test : tests_) {
    // Later tests may rely on earlier ones having passed.
    if (!Ask(test, operation, change, finding) ||
        (finding.is == Verdict::kFails && finding.was == Verdict::kFails)) {
      return std::nullopt;
    }
  }
  if (operation == Operation::kInsert) {
    return Filtered{operation};
  }
  // If the row is missing, nobody can tell whether it should be, so that must stop the group.
  if (finding.is == Verdict::kUnknown && finding.may_enter) {
    return Filtered{Operation::kUpdate};
  }
  return Cross(finding.was, operation == Operation::kDelete ? Verdict::kFails : finding.is);
}

bool RowFilter::Ask(Test& test, Operation operation, const ChangeContext& change,
                    Finding& finding) const {
  const bool is_delete = operation == Operation::kDelete;
  if (test.role == Role::kMembership) {
    if (!is_delete && finding.is != Verdict::kFails) {
      const Verdict verdict = JudgeNewRow(test, change);
      finding.is = verdict == Verdict::kPasses ? finding.is : verdict;
      finding.may_enter |= verdict == Verdict::kPasses && !KeepsValues(test.inputs, change);
    }
    return true;
  }
  if (test.role == Role::kLookupMembership && operation == Operation::kUpdate) {
    return AskByLookup(test, change, finding);
  }
  if (is_delete && test.role != Role::kGate) {
    finding.was = finding.was == Verdict::kPasses ? Verdict::kUnknown : finding.was;
    return true;
  }
  return !Includes(test.filter->tested, operation) ||
         Lets(test, change, finding.is != Verdict::kFails);
}

bool RowFilter::AskByLookup(Test& test, const ChangeContext& change, Finding& finding) const {
  finding.was = finding.was == Verdict::kPasses ? Verdict::kUnknown : finding.was;
  if (finding.is == Verdict::kFails) {
    return true;
  }
  const bool is_unchanged = KeepsValues(test.inputs, change);
  if (is_unchanged && FirstAbsent(test.inputs, change.after)) {
    finding.is = Verdict::kUnknown;
    return true;
  }
  if (Lets(test, change, false)) {
    finding.may_enter |= !is_unchanged;
    return true;
  }
  finding.is = Verdict::kFails;
  return !is_unchanged;
}

std::optional<Filtered> RowFilter::Cross(Verdict was, Verdict is) {
  if (is == Verdict::kUnknown) {
    return Filtered{Operation::kUpdate, IfMissing::kIgnore};
  }
  if (is == Verdict::kPasses) {
    return Filtered{.operation = Operation::kUpdate,
                    .if_missing = was == Verdict::kPasses ? IfMissing::kRefuse : IfMissing::kInsert,
                    .enters = was == Verdict::kFails};
  }
  return Filtered{Operation::kDelete,
                  was == Verdict::kPasses ? IfMissing::kRefuse : IfMissing::kIgnore};
}

bool RowFilter::Concerns(Operation operation) const {
  return tests_.empty() || std::ranges::any_of(tests_, [&](const Test& test) {
           return Includes(test.filter->tested, operation);
         });
}

bool RowFilter::PassesTruncate(const ChangeContext& change, bool for_event) {
  return std::ranges::all_of(tests_, [&](Test& test) {
    const Dependencies& needs = test.condition->Needs();
    const bool needs_row = !needs.columns.empty() || !needs.before_columns.empty() ||
                           !needs.lookups.empty() || test.filter->tested != OperationSet();
    const bool otherwise = !for_event;
    return needs_row ? otherwise : test.condition->Test(change).value_or(otherwise);
  });
}

std::optional<std::size_t> RowFilter::UnloggedColumn(bool target_is_shared) const {
  for (const Test& test : tests_) {
    const bool shared = target_is_shared || Mentions(test.filter->condition, "RANGE");
    const bool is_gate = test.role == Role::kGate;
    if (is_gate ? !test.filter->tested.deletes : !shared || test.role != Role::kMembership) {
      continue;
    }
    for (const std::size_t column : test.inputs) {
      if (!scope_.Source().columns[column].logs_old_value && !(is_gate && scope_.Guards(column))) {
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
    const auto absent = FirstAbsent(test.inputs, change.image);
    if (absent && !scope_.Guards(*absent)) {
      throw scope_.NotLogged("a filter", *absent);
    }
  }
  const bool passes = result.value_or(false);
  if (!passes && test.filter->raise_error) {
    throw ChangeFailure(
        Error(ErrorCode::kRowRefused,
              fmt::format("a change to {} with CSN {} failed a FILTER, which raises error {}",
                          ToString(scope_.Source().table.name), change.transaction.csn,
                          *test.filter->raise_error),
              "change the FILTER, or give that error a response with REPERROR",
              test.filter->condition.where),
        {.sql_state = "", .number = *test.filter->raise_error});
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
  if (KeepsValues(columns, change)) {
    return Verdict::kUnknown;
  }
  const std::optional<bool> result = test.condition->Test(change);
  if (!result || (!*result && scope_.Guards(*absent))) {
    throw scope_.NotLogged("a filter", *absent);
  }
  return *result ? Verdict::kPasses : Verdict::kFails;
}

RowFilter::Verdict RowFilter::JudgeOldRow(ChangeContext change) {
  change.image = change.before;
  Verdict verdict = Verdict::kPasses;
  for (Test& test : tests_) {
    if (test.role != Role::kMembership) {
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
