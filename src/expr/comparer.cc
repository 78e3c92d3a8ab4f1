#include "expr/comparer.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"

namespace trailgate {
namespace {

// PostgreSQL's spelling of a log position: two halves in hexadecimal.
std::optional<Csn> ParseLogPosition(std::string_view text) {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  const auto first = std::from_chars(text.begin(), text.end(), high, 16);
  if (first.ec != std::errc() || first.ptr == text.end() || *first.ptr != '/') {
    return std::nullopt;
  }
  const auto second = std::from_chars(first.ptr + 1, text.end(), low, 16);
  if (second.ec != std::errc() || second.ptr != text.end()) {
    return std::nullopt;
  }
  return (Csn{high} << 32U) | low;
}

// Puts a literal into the one spelling that `partner` uses.
void Respell(NodePtr& node, const Node& partner) {
  const std::optional<Value> literal = node->Constant();
  if (!literal || !literal->HasText()) {
    return;
  }
  if (partner.Logical() == LogicalType::kUuid) {
    node = MakeConstant(node->traits, Value(LowerCase(literal->Text())));
  } else if (const auto csn = ParseLogPosition(literal->Text()); csn && partner.traits.is_csn) {
    node = MakeConstant(node->traits, Value(std::to_string(*csn)));
  }
}

}  // namespace

Moment ReadMoment(const Node& node, std::string_view text, bool time_of_day) {
  text = WithoutOuterSpaces(text);
  if (const std::optional<Moment> moment = time_of_day ? ParseTimeOfDay(text) : ParseMoment(text)) {
    return *moment;
  }
  throw node.Invalid(
      fmt::format("{} is not a valid {}", Shown(text), time_of_day ? "time of day" : "date"),
      fmt::format("write it as {}, or convert it with @DATE",
                  time_of_day ? "HH:MI:SS" : "YYYY-MM-DD or YYYY-MM-DD HH:MI:SS"));
}

Comparer::Comparer(NodePtr subject, std::vector<NodePtr> others) : operands_(others.size() + 1) {
  Respell(subject, *others.front());
  for (std::size_t i = 0; i < others.size(); ++i) {
    Respell(others[i], *subject);
    operands_[i + 1].node = std::move(others[i]);
  }
  operands_.front().node = std::move(subject);
  method_ = Choose();
  for (Operand& operand : operands_) {
    if (method_ == Method::kNumber) {
      RequireNumber(*operand.node);
    }
    if (operand.node->Constant()) {
      try {
        operand.fixed = Read(operand, {});
      } catch (const Error& invalid) {
        throw AsMistake(invalid);
      }
    }
  }
}

Comparer::Method Comparer::Choose() const {
  const auto decides = [&](bool (*test)(LogicalType)) {
    const auto passes = [&](const Operand& operand) { return test(operand.node->Logical()); };
    return passes(operands_.front()) || std::all_of(operands_.begin() + 1, operands_.end(), passes);
  };
  if (decides(IsNumeric)) {
    return Method::kNumber;
  }
  if (decides([](LogicalType type) { return type == LogicalType::kTime; })) {
    return Method::kTimeOfDay;
  }
  if (decides(IsTemporal)) {
    return Method::kMoment;
  }
  const auto is_padded = [](const Operand& operand) { return operand.node->traits.type.padded; };
  return std::ranges::any_of(operands_, is_padded) ? Method::kUnpaddedText : Method::kText;
}

State Comparer::Read(Operand& operand, const ChangeContext& change) const {
  if (operand.fixed) {
    return *operand.fixed;
  }
  if (method_ == Method::kNumber) {
    const Outcome<const Decimal*> number = operand.node->Number(change);
    operand.number = number.value;
    return number.state;
  }
  const Value value = operand.node->Evaluate(change);
  if (method_ == Method::kText) {
    operand.text = value.Text();
  } else if (method_ == Method::kUnpaddedText) {
    operand.text = WithoutTrailingSpaces(value.Text());
  } else if (value.HasText()) {
    operand.moment = ReadMoment(*operand.node, value.Text(), method_ == Method::kTimeOfDay);
  }
  return StateOf(value);
}

Outcome<int> Comparer::CompareWith(std::size_t other, const ChangeContext& change) {
  const Operand& left = operands_.front();
  Operand& right = operands_[other + 1];
  if (const State state = Read(right, change); state != State::kPresent) {
    return {state};
  }
  if (method_ == Method::kNumber) {
    return {.value = left.number == nullptr ? 0 : left.number->Compare(*right.number)};
  }
  if (method_ == Method::kText || method_ == Method::kUnpaddedText) {
    return {.value = left.text.compare(right.text)};
  }
  return {.value = left.moment < right.moment ? -1 : static_cast<int>(left.moment != right.moment)};
}

}  // namespace trailgate
