#pragma once

#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "expr/compiler.h"
#include "mapping/rule_queries.h"
#include "mapping/sql_calls.h"
#include "params/settings.h"

namespace trailgate {

// What the statements of one group share.
struct RuleContext {
  const GroupSettings& settings;
  const ProcessFacts& process;
  SqlCalls& calls;
  Log& log;
};

// One TABLE or MAP meeting one source table. Compiles the statement's expressions, and keeps track
// of what they need. All that it is given must outlive it and those expressions.
class RuleScope {
 public:
  RuleScope(const RuleContext& context, const TableRule& rule, const TableSchema& source);

  [[nodiscard]] const RuleContext& Context() const { return context_; }
  [[nodiscard]] const GroupSettings& Settings() const { return context_.settings; }
  [[nodiscard]] const TableRule& Rule() const { return rule_; }
  [[nodiscard]] const TableSchema& Source() const { return source_; }

  [[nodiscard]] std::unique_ptr<CompiledExpression> Compile(const Expression& expression,
                                                            const ColumnType* target = nullptr);

  // Lets later expressions use a call's results. `reads` is as in PreparedCall.
  void AddLookup(LookupResults results,
                 std::span<const std::unique_ptr<CompiledExpression>> parameters,
                 const std::optional<std::vector<TableName>>& reads);

  // The calls and the source columns that a result comes from, at first or second hand.
  [[nodiscard]] std::set<std::size_t> LookupsBehind(const Dependencies& needs) const;
  [[nodiscard]] std::vector<std::size_t> InputsOf(const Dependencies& needs) const;
  [[nodiscard]] const std::vector<std::size_t>& InputsOfLookup(std::size_t index) const {
    return lookup_needs_[index].inputs;
  }

  // Whether the calls behind a result take nothing but the row, never hide a failure, and in a
  // target read only tables that are known.
  [[nodiscard]] bool LooksUpByRowAlone(const Dependencies& needs) const;
  [[nodiscard]] bool LooksUpIn(const TableName& table, const Dependencies& needs) const;

  // The tables that its calls read. Empty if they may read or write anything.
  [[nodiscard]] const std::optional<std::vector<TableName>>& TablesRead() const {
    return tables_read_;
  }

  // These are complete once every expression has been compiled.
  [[nodiscard]] bool HasExpressions() const { return has_expressions_; }
  [[nodiscard]] const std::set<std::size_t>& ReadColumns() const { return read_; }
  [[nodiscard]] const std::set<std::size_t>& BeforeColumns() const { return before_; }
  [[nodiscard]] bool NeedsUser() const { return needs_user_; }
  // The statement provides for this column's absence.
  [[nodiscard]] bool Guards(std::size_t column) const { return guarded_.contains(column); }

  // Says that `what` needs a value of `column` that the source does not log.
  [[nodiscard]] Error NotLogged(std::string_view what, std::size_t column) const;

 private:
  struct LookupNeeds {
    // Itself, and those that its parameters come from.
    std::set<std::size_t> calls;
    std::vector<std::size_t> inputs;
    bool row_only = true;
    std::optional<std::vector<TableName>> reads;
  };

  RuleContext context_;
  const TableRule& rule_;
  const TableSchema& source_;
  DoubleQuotes double_quotes_;
  std::vector<LookupResults> lookups_;
  std::vector<LookupNeeds> lookup_needs_;
  std::optional<std::vector<TableName>> tables_read_ = std::vector<TableName>();
  bool has_expressions_ = false;
  bool needs_user_ = false;
  std::set<std::size_t> read_;
  std::set<std::size_t> before_;
  std::set<std::size_t> guarded_;
};

// Whether an update is known to leave these columns as they were.
[[nodiscard]] bool KeepsValues(std::span<const std::size_t> columns, const ChangeContext& change);

}  // namespace trailgate
