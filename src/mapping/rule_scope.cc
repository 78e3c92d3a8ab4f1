#include "mapping/rule_scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace trailgate {

namespace {

bool AnyPart(const Expression& whole, const std::function<bool(const Expression&)>& test) {
  std::vector<const Expression*> pending = {&whole};
  while (!pending.empty()) {
    const Expression& part = *pending.back();
    pending.pop_back();
    if (test(part)) {
      return true;
    }
    for (const Expression& operand : part.operands) {
      pending.push_back(&operand);
    }
  }
  return false;
}

}  // namespace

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
    for (const std::size_t index : needs.columns) {
      if (const Column& column = source_.columns[index]; column.never_logged) {
        throw Error(ErrorCode::kNotSupported,
                    fmt::format("column {} is generated, so the source does not log its values",
                                column.name),
                    "use the columns that it is computed from", expression.where);
      }
    }
    read_.insert(needs.columns.begin(), needs.columns.end());
    read_.insert(needs.before_columns.begin(), needs.before_columns.end());
    before_.insert(needs.before_columns.begin(), needs.before_columns.end());
    if (Mentions(expression, "COLTEST") || TestsAbsence(expression)) {
      guarded_.insert(needs.guarded_columns.begin(), needs.guarded_columns.end());
    }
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
  return ExpressionsOf(rule).empty() && rule.key_columns.empty() && rule.only_columns.empty() &&
         rule.except_columns.empty() && !toggles.get_update_befores && !toggles.whole_updates &&
         !toggles.whole_deletes;
}

bool Mentions(const Expression& expression, std::string_view word) {
  return AnyPart(expression, [&](const Expression& part) {
    return part.kind != Expression::Kind::kName && EqualsIgnoreCase(part.text, word);
  });
}

bool Mentions(const TableRule& rule, std::string_view word) {
  return std::ranges::any_of(ExpressionsOf(rule), [&](const Expression* expression) {
    return Mentions(*expression, word);
  });
}

bool TestsAbsence(const Expression& expression) {
  return AnyPart(expression, [](const Expression& part) {
    return EqualsIgnoreCase(part.text, "MISSING") || EqualsIgnoreCase(part.text, "PRESENT") ||
           EqualsIgnoreCase(part.text, "ABSENT");
  });
}

bool IsRepeatable(const Expression& expression) {
  return !AnyPart(expression, [](const Expression& part) {
    if (part.kind != Expression::Kind::kCall) {
      return false;
    }
    if (part.text == "GETENV") {
      return !Mentions(part, "OSVARIABLE") && !Mentions(part, "TABLENAME");
    }
    return part.text == "DATENOW" || part.text == "TOKEN" || part.text == "AFTER" ||
           part.text.starts_with("BEFORE");
  });
}

}  // namespace trailgate
