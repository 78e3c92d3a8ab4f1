#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "db/catalog.h"
#include "mapping/rule_scope.h"

namespace trailgate {

// What a change comes to on the far side of a statement's filters.
struct Filtered {
  Operation operation = Operation::kInsert;
  IfMissing if_missing = IfMissing::kRefuse;
  // An update whose row is new to the target.
  bool enters = false;
};

// A statement's WHERE and FILTER clauses.
//
// In a mirror, a test of the row's own columns decides which rows the target has, so it is asked of
// both images of an update:
//
//   old row     new row passes        new row fails
//   passed      update                delete
//   failed      insert                nothing
//   not logged  update, or insert     delete, if it is there
//
// A test of looked-up values alone does the same, with the old row's verdict unknown, since what
// was looked up then may have changed or gone. Any other test only lets a change through or drops
// it.
class RowFilter {
 public:
  // `target` is null for a statement that only fires events.
  RowFilter(RuleScope& scope, const TargetTable* target);

  // Empty if the change is dropped.
  [[nodiscard]] std::optional<Filtered> Judge(Operation operation, const ChangeContext& change);

  // False if ON or IGNORE spares this operation every test that there is.
  [[nodiscard]] bool Concerns(Operation operation) const;

  // Asks only the tests that look at no column. An event needs all to be asked.
  [[nodiscard]] bool PassesTruncate(const ChangeContext& change, bool for_event);

  // A column that a test needs of deletes, and the source does not log. Where others fill
  // the same target, "delete it if it is there" would take their rows, so every test needs its own.
  [[nodiscard]] std::optional<std::size_t> UnloggedColumn(bool target_is_shared) const;

 private:
  enum class Verdict : std::uint8_t { kPasses, kFails, kUnknown };

  enum class Role : std::uint8_t {
    kGate,
    kMembership,
    // These two let every delete pass, as the row that they look up may be gone.
    kLookupGate,
    kLookupMembership,
  };

  struct Test {
    const Filter* filter = nullptr;
    std::unique_ptr<CompiledExpression> condition;
    // The columns that it depends on, through calls too.
    std::vector<std::size_t> inputs;
    Role role = Role::kGate;
  };

  // What the tests have made of a change so far.
  struct Finding {
    Verdict was = Verdict::kPasses;
    Verdict is = Verdict::kPasses;
    bool may_enter = false;
  };

  [[nodiscard]] Role RoleOf(const Test& test, const TargetTable* target) const;
  // Returns false if the change is dropped.
  [[nodiscard]] bool Ask(Test& test, Operation operation, const ChangeContext& change,
                         Finding& finding) const;
  [[nodiscard]] bool AskByLookup(Test& test, const ChangeContext& change, Finding& finding) const;
  [[nodiscard]] bool Lets(Test& test, const ChangeContext& change, bool may_raise) const;
  [[nodiscard]] Verdict JudgeNewRow(Test& test, const ChangeContext& change) const;
  [[nodiscard]] Verdict JudgeOldRow(ChangeContext change);
  [[nodiscard]] static std::optional<Filtered> Cross(Verdict was, Verdict is);

  const RuleScope& scope_;
  std::vector<Test> tests_;
};

}  // namespace trailgate
