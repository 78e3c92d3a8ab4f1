#pragma once

#include <memory>
#include <span>
#include <vector>

#include "mapping/rule_scope.h"

namespace trailgate {

// One statement's SQLEXEC clauses. Each method points `change` at the results.
class Lookups {
 public:
  // Makes their results known to the scope.
  explicit Lookups(RuleScope& scope);

  [[nodiscard]] bool Empty() const { return steps_.empty(); }

  // Starts on a new image.
  void RunBeforeFilter(ChangeContext& change, Storage& storage);
  void RunAfterFilter(ChangeContext& change, Storage& storage);

  // Runs those that are `wanted` again, for the old image of an update, if that could matter.
  void RunForOldImage(const std::set<std::size_t>& wanted, ChangeContext& change, Storage& storage);

  // For a change that has no image.
  void Clear(ChangeContext& change);

 private:
  struct Step {
    const Lookup* written = nullptr;
    std::vector<std::unique_ptr<CompiledExpression>> parameters;
    PreparedCall* call = nullptr;
    // Its place among the results.
    std::size_t first = 0;
  };

  void RunThose(bool before_filter, const ChangeContext& change, Storage& storage);
  // Returns a failure that is to be raised once the others have run.
  [[nodiscard]] std::optional<ChangeFailure> Run(Step& step, const ChangeContext& change,
                                                 std::span<Value> results, Storage& storage);

  const RuleScope& scope_;
  std::vector<Step> steps_;
  std::vector<Value> results_;
  std::vector<Value> old_results_;
  std::vector<Value> parameters_;
};

}  // namespace trailgate
