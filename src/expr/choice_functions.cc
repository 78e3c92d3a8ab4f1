#include <algorithm>
#include <utility>

#include "expr/comparer.h"
#include "expr/functions.h"

namespace trailgate {
namespace {

LogicalType CommonLogicalType(LogicalType a, LogicalType b) {
  if (a == b) {
    return a;
  }
  if (IsNumeric(a) && IsNumeric(b)) {
    const LogicalType wider = std::max(a, b);
    return wider == LogicalType::kFloat32 ? LogicalType::kFloat64 : wider;
  }
  return a == LogicalType::kBinary || b == LogicalType::kBinary ? LogicalType::kBinary
                                                                : LogicalType::kText;
}

// For a call that returns one of `results`.
Traits CommonTraits(const Call& call, const std::vector<NodePtr>& results) {
  Traits common = call.Returning(LogicalType::kText);
  common.untyped = true;
  common.suits_target = call.TimeTarget() != nullptr;
  for (const NodePtr& result : results) {
    if (result->traits.untyped) {
      continue;
    }
    if (std::exchange(common.untyped, false)) {
      common.type = result->traits.type;
    } else if (common.type != result->traits.type) {
      const bool padded = common.type.padded || result->traits.type.padded;
      common.type = TypeOf(CommonLogicalType(common.type.logical, result->Logical()));
      common.type.padded = padded && common.type.logical == LogicalType::kText;
    }
  }
  return common;
}

// One more result than there are tests is the default.
Value Default(const std::vector<NodePtr>& results, std::size_t tests, const ChangeContext& change) {
  return results.size() > tests ? results.back()->Evaluate(change) : Value();
}

// Tests alternate with results from argument `first` on.
void CompileBranches(const Call& call, std::size_t first, std::vector<NodePtr>& tests,
                     std::vector<NodePtr>& results) {
  for (std::size_t i = first; i < call.Count(); ++i) {
    if ((i - first) % 2 == 0 && i + 1 < call.Count()) {
      tests.push_back(call.Argument(i));
    } else {
      results.push_back(call.Result(i));
    }
  }
}

class FirstTrue final : public Node {
 public:
  FirstTrue(const Call& call, std::vector<NodePtr> conditions, std::vector<NodePtr> results)
      : Node(CommonTraits(call, results)),
        conditions_(std::move(conditions)),
        results_(std::move(results)) {}

  Value Evaluate(const ChangeContext& change) override {
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      const Outcome<bool> truth = conditions_[i]->Test(change);
      if (truth.state != State::kPresent) {
        return ValueFor(truth.state);
      }
      if (truth.value) {
        return results_[i]->Evaluate(change);
      }
    }
    return Default(results_, conditions_.size(), change);
  }

 private:
  std::vector<NodePtr> conditions_;
  std::vector<NodePtr> results_;
};

class FirstEqual final : public Node {
 public:
  FirstEqual(const Call& call, Comparer comparer, std::vector<NodePtr> results)
      : Node(CommonTraits(call, results)),
        comparer_(std::move(comparer)),
        results_(std::move(results)) {}

  Value Evaluate(const ChangeContext& change) override {
    if (const State state = comparer_.Load(change); state != State::kPresent) {
      return ValueFor(state);
    }
    for (std::size_t i = 0; i < comparer_.Count(); ++i) {
      const Outcome<int> order = comparer_.CompareWith(i, change);
      if (order.state == State::kMissing) {
        return {};
      }
      if (order.state == State::kPresent && order.value == 0) {
        return results_[i]->Evaluate(change);
      }
    }
    return Default(results_, comparer_.Count(), change);
  }

 private:
  Comparer comparer_;
  std::vector<NodePtr> results_;
};

class FirstPresent final : public Node {
 public:
  FirstPresent(const Call& call, std::vector<NodePtr> results)
      : Node(CommonTraits(call, results)), results_(std::move(results)) {}

  Value Evaluate(const ChangeContext& change) override {
    Value value;
    for (std::size_t i = 0; i < results_.size() && !value.HasText(); ++i) {
      value = results_[i]->Evaluate(change);
    }
    return value;
  }

 private:
  std::vector<NodePtr> results_;
};

class AnyEqual final : public Condition {
 public:
  AnyEqual(const Location& where, Comparer comparer)
      : Condition(where), comparer_(std::move(comparer)) {}

  Outcome<bool> Test(const ChangeContext& change) override {
    State state = comparer_.Load(change);
    if (state != State::kPresent) {
      return {state};
    }
    for (std::size_t i = 0; i < comparer_.Count(); ++i) {
      const Outcome<int> order = comparer_.CompareWith(i, change);
      if (order.state == State::kPresent && order.value == 0) {
        return {.value = true};
      }
      state = std::max(state, order.state);
    }
    return {state, false};
  }

 private:
  Comparer comparer_;
};

class InAnyState final : public Condition {
 public:
  explicit InAnyState(const Call& call) : Condition(call.Where()), operand_(call.Tested(0, true)) {
    for (std::size_t i = 1; i < call.Count(); ++i) {
      const std::string_view state =
          call.Keyword(i, {"PRESENT", "NULL", "MISSING", "INVALID", "NAN", "SNAN", "INF", "-INF"});
      present_ = present_ || state == "PRESENT";
      null_ = null_ || state == "NULL";
      missing_ = missing_ || state == "MISSING";
      invalid_ = invalid_ || state == "INVALID";
      if (IsNumeric(operand_->Logical()) && state.ends_with("INF")) {
        numbers_.emplace_back(state == "INF" ? "Infinity" : "-Infinity");
      } else if (IsNumeric(operand_->Logical()) && state == "NAN") {
        numbers_.emplace_back("NaN");
      }
    }
  }

  Outcome<bool> Test(const ChangeContext& change) override {
    Value value;
    try {
      value = operand_->Evaluate(change);
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kRowRefused) {
        throw;
      }
      return {.value = invalid_};
    }
    if (!value.HasText()) {
      return {.value = value.IsNull() ? null_ : missing_};
    }
    return {.value = present_ || std::ranges::find(numbers_, value.Text()) != numbers_.end()};
  }

 private:
  NodePtr operand_;
  bool present_ = false;
  bool null_ = false;
  bool missing_ = false;
  bool invalid_ = false;
  std::vector<std::string_view> numbers_;
};

}  // namespace

NodePtr CompileEval(Call& call) {
  std::vector<NodePtr> conditions;
  std::vector<NodePtr> results;
  CompileBranches(call, 0, conditions, results);
  for (const NodePtr& condition : conditions) {
    RequireNumber(*condition);
  }
  return std::make_unique<FirstTrue>(call, std::move(conditions), std::move(results));
}

NodePtr CompileCase(Call& call) {
  NodePtr subject = call.Argument(0);
  if (subject->Constant() && call.Operand(0).kind != Expression::Kind::kCall) {
    throw Error(
        ErrorCode::kInvalidInput, "this @CASE tests a constant, so every row gets the same result",
        "name a column here, without quotes; @EVAL chooses by conditions", call.Operand(0).where);
  }
  std::vector<NodePtr> tests;
  std::vector<NodePtr> results;
  CompileBranches(call, 1, tests, results);
  return std::make_unique<FirstEqual>(call, Comparer(std::move(subject), std::move(tests)),
                                      std::move(results));
}

NodePtr CompileCoalesce(Call& call) {
  std::vector<NodePtr> results;
  results.reserve(call.Count());
  for (std::size_t i = 0; i < call.Count(); ++i) {
    results.push_back(call.Result(i, i + 1 < call.Count()));
  }
  return std::make_unique<FirstPresent>(call, std::move(results));
}

NodePtr CompileValOneOf(Call& call) {
  std::vector<NodePtr> tests = call.Arguments();
  NodePtr subject = std::move(tests.front());
  tests.erase(tests.begin());
  return std::make_unique<AnyEqual>(call.Where(), Comparer(std::move(subject), std::move(tests)));
}

NodePtr CompileColTest(Call& call) {
  return std::make_unique<InAnyState>(call);
}

NodePtr CompileColStat(Call& call) {
  const std::string_view state = call.Keyword(
      0, {"NULL", "MISSING", "INVALID", "NAN", "INFINITY", "INF", "-INFINITY", "-INF"});
  Traits traits = call.Returning(LogicalType::kText);
  if (state == "NULL" || state == "MISSING") {
    return MakeConstant(traits, state == "NULL" ? Value::Null() : Value());
  }
  if (state != "INVALID") {
    const std::string_view infinity = state.starts_with('-') ? "-Infinity" : "Infinity";
    return MakeConstant(call.Returning(LogicalType::kDecimal),
                        Value(state == "NAN" ? "NaN" : infinity));
  }
  call.Owner().PreventFolding();
  traits.untyped = true;
  return MakeReader(traits, [where = call.Where()](const ChangeContext&, std::string&) -> Value {
    throw Error(ErrorCode::kRowRefused, "@COLSTAT(INVALID) marks this value as invalid",
                "correct the row at the source, or change the expression", where);
  });
}

}  // namespace trailgate
