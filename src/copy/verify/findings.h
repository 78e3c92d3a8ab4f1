#pragma once

#include <memory>
#include <vector>

#include "copy/verify/difference.h"
#include "mapping/rule_scope.h"

namespace trailgate::verify {

// Weighs the differences of one table, and writes them into its report.
class Findings {
 public:
  // `context` is the Replicat's. All but `caveats` must outlive it.
  Findings(const Subject& subject, Caveats caveats, const RuleContext& context,
           TableReport& report);

  // Returns whether the target is wrong beyond doubt.
  bool Add(const Difference& difference);

 private:
  [[nodiscard]] bool IsInAnotherRange(Row found);
  [[nodiscard]] std::string_view DoubtAbout(const Difference& difference) const;
  void Count(const Difference& difference);
  void AddExample(const Difference& difference, bool doubtful);
  void Note(std::string_view what, std::string_view reason);

  const Subject& subject_;
  Caveats caveats_;
  TableReport& report_;
  std::unique_ptr<RuleScope> scope_;
  std::vector<std::unique_ptr<CompiledExpression>> range_tests_;
  std::size_t doubtful_examples_ = 0;
};

}  // namespace trailgate::verify
