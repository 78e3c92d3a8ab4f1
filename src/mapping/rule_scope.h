#pragma once

#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "expr/compiler.h"
#include "params/settings.h"

namespace trailgate {

// One TABLE or MAP meeting one source table. Compiles the statement's expressions, and keeps track
// of what they need. All that it is given must outlive it and those expressions.
class RuleScope {
 public:
  RuleScope(const GroupSettings& settings, const TableRule& rule, const TableSchema& source,
            const ProcessFacts& process);

  [[nodiscard]] const GroupSettings& Settings() const { return settings_; }
  [[nodiscard]] const TableRule& Rule() const { return rule_; }
  [[nodiscard]] const TableSchema& Source() const { return source_; }

  [[nodiscard]] std::unique_ptr<CompiledExpression> Compile(const Expression& expression,
                                                            const ColumnType* target = nullptr);

  // These are complete once every expression has been compiled.
  [[nodiscard]] bool HasExpressions() const { return has_expressions_; }
  [[nodiscard]] const std::set<std::size_t>& ReadColumns() const { return read_; }
  [[nodiscard]] const std::set<std::size_t>& BeforeColumns() const { return before_; }
  // The statement provides for this column's absence.
  [[nodiscard]] bool Guards(std::size_t column) const { return guarded_.contains(column); }

  // Says that `what` needs a value of `column` that the source does not log.
  [[nodiscard]] Error NotLogged(std::string_view what, std::size_t column) const;

 private:
  const GroupSettings& settings_;
  const TableRule& rule_;
  const TableSchema& source_;
  const ProcessFacts& process_;
  DoubleQuotes double_quotes_;
  bool has_expressions_ = false;
  std::set<std::size_t> read_;
  std::set<std::size_t> before_;
  std::set<std::size_t> guarded_;
};

[[nodiscard]] std::vector<const Expression*> ExpressionsOf(const TableRule& rule);

// It has no expression, chooses no columns, and needs no old values: nothing to check beforehand.
[[nodiscard]] bool IsPlain(const TableRule& rule);

// Whether a function's name or a literal is `word`, in any case.
[[nodiscard]] bool Mentions(const Expression& expression, std::string_view word);
[[nodiscard]] bool Mentions(const TableRule& rule, std::string_view word);

// Its author has said what a value that was not logged comes to.
[[nodiscard]] bool TestsAbsence(const Expression& expression);

// Given the same row, it has the same result in every change and every run.
[[nodiscard]] bool IsRepeatable(const Expression& expression);

}  // namespace trailgate
