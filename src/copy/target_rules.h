#pragma once

#include "db/target.h"
#include "mapping/change_tracker.h"
#include "mapping/rule_scope.h"

namespace trailgate {

// What it takes to bind a Replicat's MAP statements to its target, outside the Replicat.
class TargetRules {
 public:
  // All must outlive it, and it must outlive the maps that are made with its context.
  TargetRules(const GroupSettings& settings, Target& target, Log& log)
      : tracker_(settings, target.Facts()),
        calls_([&target]() -> SqlSession& { return target.Session(); }, log),
        context_{settings, tracker_.Process(), calls_, log} {}
  TargetRules(const TargetRules&) = delete;
  TargetRules& operator=(const TargetRules&) = delete;

  [[nodiscard]] const RuleContext& Context() const { return context_; }

 private:
  ChangeTracker tracker_;
  SqlCalls calls_;
  RuleContext context_;
};

}  // namespace trailgate
