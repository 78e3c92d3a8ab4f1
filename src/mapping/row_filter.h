#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "mapping/rule_scope.h"

namespace trailgate {

// What a change comes to on the far side of a statement's filters.
struct Passage {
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
// Any other test only lets a change through or drops it.
class RowFilter {
 public:
  explicit RowFilter(RuleScope& scope);

  // Empty if the change is dropped.
  [[nodiscard]] std::optional<Passage> Judge(Operation operation, const ChangeContext& change);

  // Asks only the tests that look at no column.
  [[nodiscard]] bool PassesTruncate(const ChangeContext& change);

  // A column that a test needs of deletes, and the source does not log. Where others fill
  // the same target, "delete it if it is there" would take their rows, so every test needs its own.
  [[nodiscard]] std::optional<std::size_t> UnloggedColumn(bool target_is_shared) const;

 private:
  enum class Verdict : std::uint8_t { kPasses, kFails, kUnknown };

  struct Test {
    const Filter* filter = nullptr;
    std::unique_ptr<CompiledExpression> condition;
    bool decides_membership = false;
  };

  [[nodiscard]] bool Lets(Test& test, const ChangeContext& change, bool may_raise) const;
  [[nodiscard]] Verdict JudgeNewRow(Test& test, const ChangeContext& change) const;
  [[nodiscard]] static bool IsUnchanged(const Test& test, const ChangeContext& change);
  [[nodiscard]] Verdict JudgeOldRow(ChangeContext change);
  [[nodiscard]] static std::optional<Passage> Cross(Verdict was, Verdict is);

  const RuleScope& scope_;
  std::vector<Test> tests_;
};

[[nodiscard]] bool Includes(const OperationSet& set, Operation operation);

}  // namespace trailgate
