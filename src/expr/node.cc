#include "expr/node.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "syntax/utf8.h"

namespace trailgate {
namespace {

// Nested calls can double a text at each level.
constexpr std::size_t kMaxResultBytes = std::size_t{128} << 20U;

std::string_view NativeName(LogicalType logical) {
  switch (logical) {
    case LogicalType::kBoolean:
      return "boolean";
    case LogicalType::kInteger:
      return "bigint";
    case LogicalType::kDecimal:
      return "numeric";
    case LogicalType::kFloat32:
      return "real";
    case LogicalType::kFloat64:
      return "double precision";
    case LogicalType::kBinary:
      return "bytea";
    case LogicalType::kDate:
      return "date";
    case LogicalType::kTime:
      return "time";
    case LogicalType::kTimestamp:
      return "timestamp";
    case LogicalType::kTimestampTz:
      return "timestamp with time zone";
    case LogicalType::kUuid:
      return "uuid";
    case LogicalType::kJson:
      return "json";
    default:
      return "text";
  }
}

class ConstantNode final : public Node {
 public:
  ConstantNode(Traits known, Value value)
      : Node(std::move(known)),
        text_(value.Text()),
        value_(value.HasText() ? Value(text_) : value) {}

  Value Evaluate(const ChangeContext& /*change*/) override { return value_; }
  [[nodiscard]] std::optional<Value> Constant() const override { return value_; }

  Outcome<const Decimal*> Number(const ChangeContext& change) override {
    if (parsed_.value == nullptr) {
      parsed_ = Node::Number(change);
    }
    return parsed_;
  }

 private:
  std::string text_;
  Value value_;
  Outcome<const Decimal*> parsed_;
};

class ReaderNode final : public Node {
 public:
  ReaderNode(Traits known, Reader read) : Node(std::move(known)), read_(std::move(read)) {}

  Value Evaluate(const ChangeContext& change) override { return read_(change, scratch_); }

 private:
  Reader read_;
  std::string scratch_;
};

class TransactionCache final : public Node {
 public:
  explicit TransactionCache(NodePtr node) : Node(node->traits), node_(std::move(node)) {}

  Value Evaluate(const ChangeContext& change) override {
    const BeginRecord& now = change.transaction;
    if (!seen_ || seen_->csn != now.csn || seen_->commit_time != now.commit_time ||
        seen_->transaction_id != now.transaction_id) {
      seen_.reset();
      value_ = node_->Evaluate(change);
      seen_ = now;
    }
    return value_;
  }

 private:
  NodePtr node_;
  std::optional<BeginRecord> seen_;
  Value value_;
};

}  // namespace

ColumnType TypeOf(LogicalType logical) {
  return {.logical = logical, .native = std::string(NativeName(logical))};
}

bool IsNumeric(LogicalType type) {
  return type >= LogicalType::kBoolean && type <= LogicalType::kFloat64;
}

bool IsTemporal(LogicalType type) {
  return type >= LogicalType::kDate && type <= LogicalType::kTimestampTz;
}

std::string Shown(std::string_view text) {
  constexpr int kMostCharacters = 40;
  std::string start;
  for (int count = 0; count < kMostCharacters && !text.empty(); ++count) {
    const char32_t character = TakeCharacter(text);
    AppendCharacter(character < U' ' ? kInvalidCharacter : character, start);
  }
  return Quoted(text.empty() ? start : start + "...", '\'');
}

Outcome<const Decimal*> Node::Number(const ChangeContext& change) {
  const Value value = Evaluate(change);
  return {StateOf(value), value.HasText() ? &ToNumber(value.Text()) : nullptr};
}

Outcome<bool> Node::Test(const ChangeContext& change) {
  const Value value = Evaluate(change);
  const std::string_view text = value.Text();
  if (!value.HasText() || text == "0" || text == "1") {
    return {StateOf(value), text == "1"};
  }
  return {.value = !ToNumber(text).IsZero()};
}

const Decimal& Node::ToNumber(std::string_view text) {
  if (number_.Parse(WithoutOuterSpaces(text)) ||
      (IsNumeric(Logical()) && number_.ParseNonFinite(text))) {
    return number_;
  }
  throw Invalid(fmt::format("{} is not a number", Shown(text)),
                fmt::format("give digits, with an exponent of at most {}, or test the value first "
                            "with @COLTEST(@NUMSTR(value), INVALID)",
                            Decimal::kMaxExponent));
}

Error Node::Invalid(std::string cause, std::string remedy) const {
  return {ErrorCode::kRowRefused, std::move(cause), std::move(remedy), traits.where};
}

Value Condition::Evaluate(const ChangeContext& change) {
  const Outcome<bool> truth = Test(change);
  if (truth.state != State::kPresent) {
    return ValueFor(truth.state);
  }
  return Value(truth.value ? "1" : "0");
}

NodePtr MakeConstant(Traits traits, Value value) {
  traits.untyped = !value.HasText();
  return std::make_unique<ConstantNode>(std::move(traits), value);
}

NodePtr MakeReader(Traits traits, Reader read) {
  return std::make_unique<ReaderNode>(std::move(traits), std::move(read));
}

NodePtr CachePerTransaction(NodePtr node) {
  return std::make_unique<TransactionCache>(std::move(node));
}

void RequireNumber(Node& node) {
  if (!node.traits.untyped &&
      (IsTemporal(node.Logical()) || node.Logical() == LogicalType::kBinary)) {
    throw Error(
        ErrorCode::kInvalidInput,
        fmt::format("a number is needed here, but this is of type {}", node.traits.type.native),
        "convert it with @DATE, @DATEDIFF or @NUMBIN", node.traits.where);
  }
  const std::optional<Value> constant = node.Constant();
  if (constant && constant->HasText() && !IsNumeric(node.Logical()) &&
      !Decimal().Parse(WithoutOuterSpaces(constant->Text()))) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("a number is needed here, but this is {}", Shown(constant->Text())),
                "write a number, or 1 or 0 for a boolean; @STRCAT joins text", node.traits.where);
  }
}

Error AsMistake(const Error& invalid) {
  return {ErrorCode::kInvalidInput, invalid.Cause(), invalid.Remedy(), invalid.Where()};
}

StrictCall::StrictCall(Traits known, std::vector<NodePtr> arguments, Body body)
    : Node(std::move(known)),
      arguments_(std::move(arguments)),
      texts_(arguments_.size()),
      body_(std::move(body)) {}

Value StrictCall::Evaluate(const ChangeContext& change) {
  State state = State::kPresent;
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const Value value = arguments_[i]->Evaluate(change);
    state = std::max(state, StateOf(value));
    texts_[i] = value.Text();
  }
  if (state != State::kPresent) {
    return ValueFor(state);
  }
  scratch_.clear();
  return Value(body_(*this));
}

const Decimal& StrictCall::FiniteNumber(std::size_t index) {
  const Decimal& number = arguments_[index]->ToNumber(texts_[index]);
  if (!number.IsFinite()) {
    throw Invalid(fmt::format("{} is not a finite number", texts_[index]),
                  "test for it first with @COLTEST(column, NAN, INF, -INF)");
  }
  return number;
}

std::int64_t StrictCall::Integer(std::size_t index) {
  const std::string_view text = texts_[index];
  std::int64_t number = 0;
  const auto [stop, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure == std::errc() && stop == text.end()) {
    return number;
  }
  if (const std::optional<std::int64_t> whole = FiniteNumber(index).ToInteger()) {
    return *whole;
  }
  throw arguments_[index]->Invalid(
      fmt::format("{} is not a whole number of at most 18 digits", Shown(text)),
      "correct it, or round it with @ROUND");
}

std::string_view StrictCall::Append(std::string_view text) {
  if (scratch_.size() + text.size() > kMaxResultBytes) {
    throw Invalid(fmt::format("this result is longer than {} MB", kMaxResultBytes >> 20U),
                  "map so large a value without a function");
  }
  return scratch_ += text;
}

std::string_view StrictCall::AppendInteger(std::int64_t number) {
  const fmt::format_int digits(number);
  return scratch_.append(digits.data(), digits.size());
}

}  // namespace trailgate
