#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "syntax/expression.h"

namespace trailgate {

class Call;
class Node;

struct Function {
  // Without the @.
  std::string_view name;
  // As the manual shows them.
  std::string_view arguments;
  std::string_view summary;
  std::size_t least = 0;
  std::size_t most = 0;
  std::unique_ptr<Node> (*compile)(Call& call) = nullptr;
  // A letter for each argument, the last two repeating: v for any value, and w where a word in
  // double quotes can be only text, or only a column.
  std::string_view roles = "vv";
};

[[nodiscard]] std::span<const Function> Functions();

// Null for an unknown name.
[[nodiscard]] const Function* FindFunction(std::string_view name);

// Throws for an unknown name or a wrong number of arguments.
[[nodiscard]] const Function& RequireFunction(const Expression& call);

[[nodiscard]] bool TakesAnyValue(const Function& function, std::size_t argument);

// @PRESENT, @ABSENT or @NULL.
[[nodiscard]] bool IsStateTest(const Expression& expression);

}  // namespace trailgate
