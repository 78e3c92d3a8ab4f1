#include "mapping/rule_scope.h"

#include <fmt/core.h>

#include "base/text.h"

namespace trailgate {

RuleScope::RuleScope(const GroupSettings& settings, const TableRule& rule,
                     const TableSchema& source, const ProcessFacts& process)
    : settings_(settings),
      rule_(rule),
      source_(source),
      process_(process),
      double_quotes_(SettleDoubleQuotes(ExpressionsOf(rule), source, settings.double_quotes)) {}

std::unique_ptr<CompiledExpression> RuleScope::Compile(const Expression& expression,
                                                       const ColumnType* target) {
  std::unique_ptr<CompiledExpression> compiled = trailgate::Compile(
      expression,
      {.table = &source_, .process = &process_, .double_quotes = double_quotes_, .target = target});
  if (compiled->AsTargetSql() && (target == nullptr || settings_.kind != GroupKind::kReplicat)) {
    throw Error(ErrorCode::kInvalidInput, "@DBFUNCTION cannot stand here",
                "use it alone, for a column in a Replicat's COLMAP", expression.where);
  }
  if (!compiled->AsColumn()) {
    const Dependencies& needs = compiled->Needs();
    has_expressions_ = true;
    read_.insert(needs.columns.begin(), needs.columns.end());
    read_.insert(needs.before_columns.begin(), needs.before_columns.end());
    before_.insert(needs.before_columns.begin(), needs.before_columns.end());
    guarded_.insert(needs.guarded_columns.begin(), needs.guarded_columns.end());
  }
  return compiled;
}

Error RuleScope::NotLogged(std::string_view what, std::size_t column) const {
  const std::string table = ToString(source_.table.name);
  return {ErrorCode::kNotSupported,
          fmt::format("{} needs a value of column {} of {} that the source does not log", what,
                      source_.columns[column].name, table),
          fmt::format("run ADD TRANDATA {} ALLCOLS; changes that are logged already lack it, so "
                      "the statement must test for that with @COLTEST until they have passed",
                      table),
          rule_.source.where};
}

std::vector<const Expression*> ExpressionsOf(const TableRule& rule) {
  std::vector<const Expression*> expressions;
  expressions.reserve(rule.filters.size() + rule.tokens.size());
  for (const Filter& filter : rule.filters) {
    expressions.push_back(&filter.condition);
  }
  for (const Assignment& token : rule.tokens) {
    expressions.push_back(&token.value);
  }
  if (rule.column_map) {
    for (const Assignment& assignment : rule.column_map->assignments) {
      expressions.push_back(&assignment.value);
    }
  }
  return expressions;
}

bool IsPlain(const TableRule& rule) {
  const Toggles& toggles = rule.toggles;
  return ExpressionsOf(rule).empty() && rule.only_columns.empty() && rule.except_columns.empty() &&
         !toggles.get_update_befores && !toggles.whole_updates && !toggles.whole_deletes;
}

bool Mentions(const TableRule& rule, std::string_view word) {
  std::vector<const Expression*> pending = ExpressionsOf(rule);
  while (!pending.empty()) {
    const Expression& expression = *pending.back();
    pending.pop_back();
    if (expression.kind != Expression::Kind::kName && EqualsIgnoreCase(expression.text, word)) {
      return true;
    }
    for (const Expression& operand : expression.operands) {
      pending.push_back(&operand);
    }
  }
  return false;
}

}  // namespace trailgate
