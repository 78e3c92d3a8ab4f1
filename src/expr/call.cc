#include "expr/call.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/spelling.h"
#include "base/text.h"

namespace trailgate {

using Kind = Expression::Kind;

const ColumnType* Call::TimeTarget() const {
  const ColumnType* const target = compilation_.Scope().target;
  return is_result_ && target != nullptr && IsTemporal(target->logical) ? target : nullptr;
}

NodePtr Call::Argument(std::size_t index) const {
  return compilation_.Compile(Operand(index), {});
}

std::vector<NodePtr> Call::Arguments() const {
  std::vector<NodePtr> arguments;
  arguments.reserve(Count());
  for (std::size_t i = 0; i < Count(); ++i) {
    arguments.push_back(Argument(i));
  }
  return arguments;
}

NodePtr Call::Number(std::size_t index) const {
  NodePtr node = Argument(index);
  RequireNumber(*node);
  return node;
}

NodePtr Call::Result(std::size_t index, bool guarded) const {
  return compilation_.Compile(Operand(index), {.is_result = is_result_, .guarded = guarded});
}

NodePtr Call::Tested(std::size_t index, bool guarded) const {
  return compilation_.Compile(Operand(index), {.guarded = guarded, .is_name = true});
}

const std::string& Call::Literal(std::size_t index, std::string_view what) const {
  const Expression& operand = Operand(index);
  if (operand.kind != Kind::kText && operand.kind != Kind::kDoubleQuoted) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("@{} needs {} here", expression_.text, what),
                "write it as text in quotes", operand.where);
  }
  return operand.text;
}

std::string_view Call::Keyword(std::size_t index, std::span<const std::string_view> options) const {
  const Expression& operand = Operand(index);
  // To the parser, -INF is a negated name.
  const bool negated = operand.text == "-" && operand.operands.size() == 1;
  const std::string word = UpperCase(negated ? "-" + operand.operands[0].text : operand.text);
  const auto found = std::ranges::find(options, word);
  if (found != options.end() && operand.kind != Kind::kCall) {
    return *found;
  }
  throw Error(ErrorCode::kInvalidInput,
              fmt::format("@{} does not know {}", expression_.text, Shown(word)),
              SpellingRemedy(NearestSpelling(word, options),
                             fmt::format("write one of {}", fmt::join(options, ", "))),
              operand.where);
}

std::string_view Call::Keyword(std::size_t index,
                               std::initializer_list<std::string_view> options) const {
  return Keyword(index, std::span(options));
}

std::int64_t Call::WholeNumber(std::size_t index, std::int64_t least, std::int64_t most) const {
  const NodePtr node = Argument(index);
  const std::optional<Value> constant = node->Constant();
  if (!constant && compilation_.OnlyChecking() && Operand(index).kind != Kind::kName) {
    // It may come from the environment, which is known only at the start.
    return most;
  }
  Decimal number;
  const std::optional<std::int64_t> whole =
      constant && number.Parse(constant->Text()) ? number.ToInteger() : std::nullopt;
  if (!whole || *whole < least || *whole > most) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("@{} needs a fixed whole number in range here", expression_.text),
                fmt::format("write a number from {} to {}", least, most), Operand(index).where);
  }
  return *whole;
}

NodePtr Call::Strict(LogicalType type, std::vector<NodePtr> arguments,
                     StrictCall::Body body) const {
  return std::make_unique<StrictCall>(Returning(type), std::move(arguments), std::move(body));
}

Error Call::Mistake(std::string cause, std::string remedy) const {
  return {ErrorCode::kInvalidInput, std::move(cause), std::move(remedy), Where()};
}

Error Call::Unsupported(std::string cause, std::string remedy) const {
  return {ErrorCode::kNotSupported, std::move(cause), std::move(remedy), Where()};
}

std::vector<NodePtr> Only(NodePtr node) {
  std::vector<NodePtr> nodes;
  nodes.push_back(std::move(node));
  return nodes;
}

}  // namespace trailgate
