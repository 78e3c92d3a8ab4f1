#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "expr/context.h"
#include "expr/decimal.h"

// The parts of a compiled expression. Between them a value is canonical text, except that a
// boolean is 1 or 0 and a binary value is its bytes. INVALID is thrown.
namespace trailgate {

// Where several meet, the last one listed wins.
enum class State : std::uint8_t { kPresent, kNull, kMissing };

// `value` means nothing unless the state is kPresent.
template <typename T>
struct Outcome {
  State state = State::kPresent;
  T value{};
};

[[nodiscard]] inline State StateOf(const Value& value) {
  if (value.HasText()) {
    return State::kPresent;
  }
  return value.IsNull() ? State::kNull : State::kMissing;
}

// `state` is not kPresent.
[[nodiscard]] inline Value ValueFor(State state) {
  return state == State::kNull ? Value::Null() : Value();
}

// An image may be empty.
[[nodiscard]] inline Value ValueAt(std::span<const Value> image, std::size_t index) {
  return index < image.size() ? image[index] : Value();
}

[[nodiscard]] ColumnType TypeOf(LogicalType logical);
[[nodiscard]] bool IsNumeric(LogicalType type);
[[nodiscard]] bool IsTemporal(LogicalType type);

// The start of a value, in quotes, for a message.
[[nodiscard]] std::string Shown(std::string_view text);

// What the compiler knows about a node.
struct Traits {
  ColumnType type;
  Location where;
  // Set if it is just this column of the current image.
  std::optional<std::size_t> column;
  // It never has a value, so its type says nothing.
  bool untyped = false;
  // It can be compared with a log position in the source's spelling.
  bool is_csn = false;
  // It is already canonical text for a target column of dates or times.
  bool suits_target = false;
};

// What a node returns is valid until it is next asked.
class Node {
 public:
  explicit Node(Traits known) : traits(std::move(known)) {}
  virtual ~Node() = default;

  [[nodiscard]] virtual Value Evaluate(const ChangeContext& change) = 0;
  [[nodiscard]] virtual Outcome<const Decimal*> Number(const ChangeContext& change);
  [[nodiscard]] virtual Outcome<bool> Test(const ChangeContext& change);
  [[nodiscard]] virtual std::optional<Value> Constant() const { return std::nullopt; }

  // Reads text that this node has returned.
  [[nodiscard]] const Decimal& ToNumber(std::string_view text);

  [[nodiscard]] LogicalType Logical() const { return traits.type.logical; }
  [[nodiscard]] Error Invalid(std::string cause, std::string remedy) const;

  Traits traits;

 private:
  Decimal number_;
};

using NodePtr = std::unique_ptr<Node>;

// A node whose value is 1 or 0.
class Condition : public Node {
 public:
  explicit Condition(const Location& where) : Node({TypeOf(LogicalType::kInteger), where}) {}

  [[nodiscard]] Value Evaluate(const ChangeContext& change) final;
  [[nodiscard]] Outcome<bool> Test(const ChangeContext& change) override = 0;
};

// Keeps a copy of the text.
[[nodiscard]] NodePtr MakeConstant(Traits traits, Value value);

// The second argument is for text that has to be built; it keeps its last contents.
using Reader = std::function<Value(const ChangeContext&, std::string&)>;
[[nodiscard]] NodePtr MakeReader(Traits traits, Reader read);

// Asks `node` once for each transaction.
[[nodiscard]] NodePtr CachePerTransaction(NodePtr node);

// Refuses what can be seen now never to be a number.
void RequireNumber(Node& node);

// The same error, for a value that is known before any row is.
[[nodiscard]] Error AsMistake(const Error& invalid);

// A function that is MISSING or NULL if any argument is. Its body sees only present values.
class StrictCall final : public Node {
 public:
  using Body = std::function<std::string_view(StrictCall&)>;

  StrictCall(Traits known, std::vector<NodePtr> arguments, Body body);

  [[nodiscard]] Value Evaluate(const ChangeContext& change) override;

  [[nodiscard]] std::size_t Count() const { return texts_.size(); }
  [[nodiscard]] std::string_view Text(std::size_t index) const { return texts_[index]; }
  [[nodiscard]] const Decimal& FiniteNumber(std::size_t index);
  [[nodiscard]] std::int64_t Integer(std::size_t index);

  // Empty when the body starts.
  [[nodiscard]] std::string& Scratch() { return scratch_; }
  // These return all of the scratch text.
  std::string_view Append(std::string_view text);
  std::string_view AppendInteger(std::int64_t number);

 private:
  std::vector<NodePtr> arguments_;
  std::vector<std::string_view> texts_;
  Body body_;
  std::string scratch_;
};

}  // namespace trailgate
