#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "expr/comparer.h"
#include "expr/function_table.h"
#include "expr/functions.h"

namespace trailgate {
namespace {

class Arithmetic final : public Node {
 public:
  Arithmetic(Traits known, char symbol, std::vector<NodePtr> operands)
      : Node(std::move(known)),
        symbol_(symbol),
        operands_(std::move(operands)),
        numbers_(operands_.size()) {}

  Value Evaluate(const ChangeContext& change) override {
    if (const State state = Number(change).state; state != State::kPresent) {
      return ValueFor(state);
    }
    result_.Print(text_);
    return Value(text_);
  }

  Outcome<const Decimal*> Number(const ChangeContext& change) override {
    State state = State::kPresent;
    bool finite = true;
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      const Outcome<const Decimal*> number = operands_[i]->Number(change);
      state = std::max(state, number.state);
      finite = finite && (number.value == nullptr || number.value->IsFinite());
      numbers_[i] = number.value;
    }
    if (state != State::kPresent) {
      return {state};
    }
    if (!finite) {
      throw Invalid("NaN and Infinity cannot be used in arithmetic",
                    "test for them first with @COLTEST(column, NAN, INF, -INF)");
    }
    result_.Assign(*numbers_.front());
    if (numbers_.size() == 1 && symbol_ == '-') {
      result_.Negate();
    }
    for (std::size_t i = 1; i < numbers_.size(); ++i) {
      Apply(*numbers_[i]);
    }
    return {.value = &result_};
  }

 private:
  void Apply(const Decimal& operand) {
    if (symbol_ == '+') {
      result_.Add(operand);
    } else if (symbol_ == '-') {
      result_.Subtract(operand);
    } else if (symbol_ == '*') {
      result_.Multiply(operand);
    } else if (operand.IsZero()) {
      throw Invalid("division by zero", "test the divisor first, as in @IF(b = 0, 0, a / b)");
    } else if (symbol_ == '/') {
      result_.Divide(operand);
    } else {
      result_.Remainder(operand);
    }
    if (result_.IsTooLong()) {
      throw Invalid(fmt::format("this result has more than {} digits", Decimal::kMaxDigits),
                    "check the operands, or shorten them with @ROUND");
    }
  }

  char symbol_;
  std::vector<NodePtr> operands_;
  std::vector<const Decimal*> numbers_;
  Decimal result_;
  std::string text_;
};

class Comparison final : public Condition {
 public:
  Comparison(const Expression& written, Comparer comparer)
      : Condition(written.where),
        comparer_(std::move(comparer)),
        if_less_(written.text.starts_with('<')),
        if_equal_(written.text.ends_with('=')),
        if_greater_(written.text.find('>') != std::string::npos) {}

  Outcome<bool> Test(const ChangeContext& change) override {
    const State left = comparer_.Load(change);
    const auto [right, order] = comparer_.CompareWith(0, change);
    return {std::max(left, right),
            (order < 0 && if_less_) || (order == 0 && if_equal_) || (order > 0 && if_greater_)};
  }

 private:
  Comparer comparer_;
  bool if_less_;
  bool if_equal_;
  bool if_greater_;
};

// AND or OR. An operand that settles the result does so even after a NULL or MISSING one.
class Junction final : public Condition {
 public:
  Junction(const Location& where, bool settled_by, std::vector<NodePtr> operands)
      : Condition(where), settled_by_(settled_by), operands_(std::move(operands)) {}

  Outcome<bool> Test(const ChangeContext& change) override {
    State state = State::kPresent;
    for (const NodePtr& operand : operands_) {
      const Outcome<bool> truth = operand->Test(change);
      if (truth.state == State::kPresent && truth.value == settled_by_) {
        return truth;
      }
      state = std::max(state, truth.state);
    }
    return {state, !settled_by_};
  }

 private:
  bool settled_by_;
  std::vector<NodePtr> operands_;
};

class Negation final : public Condition {
 public:
  Negation(const Location& where, NodePtr operand)
      : Condition(where), operand_(std::move(operand)) {}

  Outcome<bool> Test(const ChangeContext& change) override {
    const Outcome<bool> truth = operand_->Test(change);
    return {truth.state, !truth.value};
  }

 private:
  NodePtr operand_;
};

class StateTest final : public Condition {
 public:
  StateTest(const Location& where, NodePtr operand, State sought, bool negated)
      : Condition(where), operand_(std::move(operand)), sought_(sought), negated_(negated) {}

  Outcome<bool> Test(const ChangeContext& change) override {
    const State state = StateOf(operand_->Evaluate(change));
    // Nobody knows whether a column that was not logged is NULL.
    if (state == State::kMissing && sought_ == State::kNull) {
      return {state};
    }
    return {.value = (state == sought_) != negated_};
  }

 private:
  NodePtr operand_;
  State sought_;
  bool negated_;
};

std::vector<NodePtr> Numbers(const Call& call) {
  std::vector<NodePtr> operands = call.Arguments();
  for (const NodePtr& operand : operands) {
    RequireNumber(*operand);
  }
  return operands;
}

NodePtr CompileArithmetic(const Call& call) {
  const char symbol = call.Written().text.front();
  std::vector<NodePtr> operands = Numbers(call);
  // Even whole results are "numeric", as they can outgrow any integer type.
  Traits traits = call.Returning(LogicalType::kDecimal);
  const auto is_whole = [](const NodePtr& operand) {
    return operand->Logical() == LogicalType::kInteger ||
           operand->Logical() == LogicalType::kBoolean;
  };
  if (symbol != '/' && std::ranges::all_of(operands, is_whole)) {
    traits.type.logical = LogicalType::kInteger;
  }
  return std::make_unique<Arithmetic>(std::move(traits), symbol, std::move(operands));
}

NodePtr CompileStateTest(const Call& call, std::size_t test_index) {
  const std::string& symbol = call.Written().text;
  const std::string& test = call.Operand(test_index).text;
  if (symbol != "=" && symbol != "<>") {
    throw call.Mistake(fmt::format("@{} cannot be compared with {}", test, symbol), "use = or <>");
  }
  const bool for_null = test == "NULL";
  return std::make_unique<StateTest>(call.Where(), call.Tested(1 - test_index, !for_null),
                                     for_null ? State::kNull : State::kMissing,
                                     (symbol == "<>") != (test == "PRESENT"));
}

NodePtr CompileComparison(const Call& call) {
  for (const std::size_t index : {1, 0}) {
    if (IsStateTest(call.Operand(index))) {
      return CompileStateTest(call, index);
    }
  }
  NodePtr left = call.Argument(0);
  NodePtr right = call.Argument(1);
  if (left->traits.untyped || right->traits.untyped) {
    const auto is_bare = [](const Expression& side) {
      return side.kind == Expression::Kind::kName;
    };
    if (is_bare(call.Operand(left->traits.untyped ? 0 : 1))) {
      throw call.Mistake("a comparison with NULL is never true",
                         "write column = @NULL, or <> @NULL");
    }
  }
  return std::make_unique<Comparison>(call.Written(),
                                      Comparer(std::move(left), Only(std::move(right))));
}

}  // namespace

NodePtr CompileOperator(Call& call) {
  const std::string& symbol = call.Written().text;
  if (symbol == ".") {
    return CompileLookupResult(call);
  }
  if (symbol == "AND" || symbol == "OR") {
    return std::make_unique<Junction>(call.Where(), symbol == "OR", Numbers(call));
  }
  if (symbol == "NOT") {
    return std::make_unique<Negation>(call.Where(), call.Number(0));
  }
  return symbol.find_first_of("<=>") == 0 ? CompileComparison(call) : CompileArithmetic(call);
}

}  // namespace trailgate
