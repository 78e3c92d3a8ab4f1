#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/compilation.h"

namespace trailgate {

// One use of a function or operator, as its compile function sees it.
class Call {
 public:
  Call(Compilation& compilation, const Expression& expression, bool is_result)
      : compilation_(compilation), expression_(expression), is_result_(is_result) {}

  [[nodiscard]] Compilation& Owner() const { return compilation_; }
  [[nodiscard]] const Expression& Written() const { return expression_; }
  [[nodiscard]] const Location& Where() const { return expression_.where; }
  [[nodiscard]] std::size_t Count() const { return expression_.operands.size(); }
  [[nodiscard]] const Expression& Operand(std::size_t index) const {
    return expression_.operands[index];
  }

  // The target column, if it holds dates or times and this call's value goes straight to it.
  [[nodiscard]] const ColumnType* TimeTarget() const;

  [[nodiscard]] NodePtr Argument(std::size_t index) const;
  [[nodiscard]] std::vector<NodePtr> Arguments() const;
  [[nodiscard]] NodePtr Number(std::size_t index) const;
  // An argument that the call may return as its own value.
  [[nodiscard]] NodePtr Result(std::size_t index, bool guarded = false) const;
  // An argument whose state is tested. A word in double quotes is a column here.
  [[nodiscard]] NodePtr Tested(std::size_t index, bool guarded) const;

  // Text in either kind of quotes. `what` is for the error, such as "a date format".
  [[nodiscard]] const std::string& Literal(std::size_t index, std::string_view what) const;
  // One of `options`, in any letter case, with or without quotes.
  [[nodiscard]] std::string_view Keyword(std::size_t index,
                                         std::span<const std::string_view> options) const;
  [[nodiscard]] std::string_view Keyword(std::size_t index,
                                         std::initializer_list<std::string_view> options) const;
  [[nodiscard]] std::int64_t WholeNumber(std::size_t index, std::int64_t least,
                                         std::int64_t most) const;

  [[nodiscard]] Traits Returning(LogicalType type) const { return {TypeOf(type), Where()}; }
  [[nodiscard]] NodePtr Strict(LogicalType type, std::vector<NodePtr> arguments,
                               StrictCall::Body body) const;

  [[nodiscard]] Error Mistake(std::string cause, std::string remedy) const;
  [[nodiscard]] Error Unsupported(std::string cause, std::string remedy) const;

 private:
  Compilation& compilation_;
  const Expression& expression_;
  bool is_result_;
};

[[nodiscard]] std::vector<NodePtr> Only(NodePtr node);

}  // namespace trailgate
