#include "mapping/lookups.h"

#include <algorithm>
#include <utility>

namespace trailgate {
namespace {

Operation OperationOf(const ChangeContext& change) {
  if (change.after.empty()) {
    return Operation::kDelete;
  }
  return change.before.empty() ? Operation::kInsert : Operation::kUpdate;
}

}  // namespace

Lookups::Lookups(RuleScope& scope) : scope_(scope) {
  for (const Lookup& lookup : scope.Rule().lookups) {
    Step step{.written = &lookup, .first = results_.size()};
    std::vector<SqlCall::Parameter> parameters;
    parameters.reserve(lookup.parameters.size());
    for (const Lookup::Parameter& parameter : lookup.parameters) {
      step.parameters.push_back(scope.Compile(parameter.value));
      parameters.push_back({parameter.name, step.parameters.back()->Type().logical});
    }
    step.call = &scope.Context().calls.Prepare(lookup, std::move(parameters));
    scope.AddLookup({lookup.id, step.call->Results(), step.first}, step.parameters,
                    step.call->Reads());
    results_.resize(results_.size() + step.call->Results().size());
    steps_.push_back(std::move(step));
  }
}

void Lookups::RunBeforeFilter(ChangeContext& change, Storage& storage) {
  if (!Empty()) {
    Clear(change);
    RunThose(true, change, storage);
  }
}

void Lookups::RunAfterFilter(ChangeContext& change, Storage& storage) {
  if (!Empty()) {
    RunThose(false, change, storage);
  }
}

void Lookups::RunForOldImage(const std::set<std::size_t>& wanted, ChangeContext& change,
                             Storage& storage) {
  old_results_ = results_;
  change.results = old_results_;
  for (const std::size_t index : wanted) {
    if (KeepsValues(scope_.InputsOfLookup(index), change)) {
      continue;
    }
    if (const std::optional<ChangeFailure> failure =
            Run(steps_[index], change, old_results_, storage)) {
      throw ChangeFailure(*failure);
    }
  }
}

void Lookups::Clear(ChangeContext& change) {
  std::ranges::fill(results_, Value());
  change.results = results_;
}

void Lookups::RunThose(bool before_filter, const ChangeContext& change, Storage& storage) {
  std::optional<ChangeFailure> first_failure;
  for (Step& step : steps_) {
    if (step.written->before_filter == before_filter) {
      std::optional<ChangeFailure> failure = Run(step, change, results_, storage);
      if (failure && !first_failure) {
        first_failure = std::move(failure);
      }
    }
  }
  if (first_failure) {
    throw ChangeFailure(*first_failure);
  }
}

std::optional<ChangeFailure> Lookups::Run(Step& step, const ChangeContext& change,
                                          std::span<Value> results, Storage& storage) {
  using enum Lookup::OnError;
  const Lookup& lookup = *step.written;
  const std::span<Value> own = results.subspan(step.first, step.call->Results().size());
  std::ranges::fill(own, Value());
  if (!Includes(lookup.operations, OperationOf(change))) {
    return std::nullopt;
  }
  parameters_.clear();
  for (const Lookup::Parameter& parameter : lookup.parameters) {
    const Value value = step.parameters[parameters_.size()]->Evaluate(change, storage);
    if (value.IsAbsent() && parameter.required) {
      return std::nullopt;
    }
    parameters_.push_back(value.IsAbsent() ? Value::Null() : value);
  }
  const bool may_be_settled = !scope_.Rule().error_rules.empty() || change.last_error != nullptr;
  const bool ends_transaction =
      lookup.on_error == kFatal || (lookup.on_error == kFinal && !may_be_settled);
  SqlCalls& calls = scope_.Context().calls;
  std::optional<ChangeFailure> failure =
      calls.Execute({lookup, *step.call, parameters_, !ends_transaction}, change, own, storage);
  if (!failure || lookup.on_error == kRaise) {
    return failure;
  }
  if (lookup.on_error == kFinal) {
    throw ChangeFailure(*failure);
  }
  if (lookup.on_error == kFatal) {
    throw Error(ErrorCode::kDatabase, failure->Cause(), failure->Remedy(), failure->Where());
  }
  if (lookup.on_error == kReport) {
    calls.Report(*failure);
  }
  return std::nullopt;
}

}  // namespace trailgate
