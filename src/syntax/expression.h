#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"

namespace trailgate {

// An expression as it was written. Names are resolved later, once for each table.
struct Expression {
  enum class Kind : std::uint8_t {
    kNumber,
    kText,
    kName,
    // "word": text or a name, depending on where it stands and on the table's columns.
    kDoubleQuoted,
    // `text` is the function's name in upper case, without the @.
    kCall,
    // `text` is the operator, in upper case if it is a word.
    kOperator,
  };

  Kind kind = Kind::kText;
  std::string text;
  std::vector<Expression> operands;
  Location where;
};

// How "word" reads in an expression: [NO]USEANSISQLQUOTES, or neither.
enum class DoubleQuotes : std::uint8_t { kUnstated, kNames, kText };

}  // namespace trailgate
