#include "mapping/rule_scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace trailgate {

RuleScope::RuleScope(const RuleContext& context, const TableRule& rule, const TableSchema& source)
    : context_(context),
      rule_(rule),
      source_(source),
      double_quotes_(
          SettleDoubleQuotes(ExpressionsOf(rule), source, context.settings.double_quotes)) {}

std::unique_ptr<CompiledExpression> RuleScope::Compile(const Expression& expression,
                                                       const ColumnType* target) {
  std::unique_ptr<CompiledExpression> compiled =
      trailgate::Compile(expression, {.table = &source_,
                                      .process = &context_.process,
                                      .double_quotes = double_quotes_,
                                      .target = target,
                                      .lookups = lookups_});
  if (compiled->AsTargetSql() && (target == nullptr || Settings().kind != GroupKind::kReplicat)) {
    throw Error(ErrorCode::kInvalidInput, "@DBFUNCTION cannot stand here",
                "use it alone, for a column in a Replicat's COLMAP", expression.where);
  }
  if (!compiled->AsColumn()) {
    const Dependencies& needs = compiled->Needs();
    has_expressions_ = true;
    needs_user_ = needs_user_ || needs.needs_user;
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

void RuleScope::AddLookup(LookupResults results,
                          std::span<const std::unique_ptr<CompiledExpression>> parameters,
                          const std::optional<std::vector<TableName>>& reads) {
  LookupNeeds added{.calls = {lookups_.size()}, .reads = reads};
  std::set<std::size_t> inputs;
  for (const std::unique_ptr<CompiledExpression>& parameter : parameters) {
    const std::vector<std::size_t> own = InputsOf(parameter->Needs());
    inputs.insert(own.begin(), own.end());
    added.calls.merge(LookupsBehind(parameter->Needs()));
    added.row_only = added.row_only && parameter->Needs().row_only;
  }
  added.inputs.assign(inputs.begin(), inputs.end());
  read_.merge(inputs);
  lookups_.push_back(std::move(results));
  lookup_needs_.push_back(std::move(added));
  if (reads && tables_read_) {
    tables_read_->insert(tables_read_->end(), reads->begin(), reads->end());
  } else {
    tables_read_.reset();
  }
}

std::set<std::size_t> RuleScope::LookupsBehind(const Dependencies& needs) const {
  std::set<std::size_t> calls;
  for (const std::size_t index : needs.lookups) {
    calls.insert(lookup_needs_[index].calls.begin(), lookup_needs_[index].calls.end());
  }
  return calls;
}

std::vector<std::size_t> RuleScope::InputsOf(const Dependencies& needs) const {
  std::vector<std::size_t> inputs = needs.columns;
  for (const std::size_t index : needs.lookups) {
    for (const std::size_t input : InputsOfLookup(index)) {
      if (std::ranges::count(inputs, input) == 0) {
        inputs.push_back(input);
      }
    }
  }
  return inputs;
}

bool RuleScope::LooksUpByRowAlone(const Dependencies& needs) const {
  return std::ranges::all_of(LookupsBehind(needs), [&](std::size_t index) {
    // On the source, no call can be reading what this statement wrote.
    const bool reads_are_known =
        lookup_needs_[index].reads.has_value() || Settings().kind == GroupKind::kExtract;
    return lookup_needs_[index].row_only && reads_are_known &&
           rule_.lookups[index].operations == OperationSet() &&
           rule_.lookups[index].frequency == Lookup::Frequency::kMap &&
           rule_.lookups[index].on_error != Lookup::OnError::kIgnore &&
           rule_.lookups[index].on_error != Lookup::OnError::kReport;
  });
}

bool RuleScope::LooksUpIn(const TableName& table, const Dependencies& needs) const {
  return std::ranges::any_of(LookupsBehind(needs), [&](std::size_t index) {
    const std::optional<std::vector<TableName>>& reads = lookup_needs_[index].reads;
    return reads && std::ranges::count(*reads, table) > 0;
  });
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

bool KeepsValues(std::span<const std::size_t> columns, const ChangeContext& change) {
  return !change.before.empty() && !change.after.empty() &&
         std::ranges::all_of(columns, [&](std::size_t column) {
           return change.after[column].IsAbsent() || change.after[column] == change.before[column];
         });
}

}  // namespace trailgate
