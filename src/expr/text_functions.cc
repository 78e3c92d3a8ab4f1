#include <utf8proc.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "expr/functions.h"
#include "syntax/utf8.h"

namespace trailgate {
namespace {

// Positions count characters in text, and bytes in binary values.
class Units {
 public:
  explicit Units(const std::vector<NodePtr>& arguments)
      : bytes_(std::ranges::any_of(arguments, [](const NodePtr& argument) {
          return argument->Logical() == LogicalType::kBinary;
        })) {}

  [[nodiscard]] LogicalType Type() const {
    return bytes_ ? LogicalType::kBinary : LogicalType::kText;
  }

  [[nodiscard]] std::int64_t Length(std::string_view text) const {
    return bytes_ ? std::ssize(text) : std::ranges::count_if(text, StartsCharacter);
  }

  // All of `text` if it is shorter.
  [[nodiscard]] std::string_view First(std::string_view text, std::int64_t count) const {
    if (count >= std::ssize(text)) {
      return text;
    }
    if (bytes_ || count <= 0) {
      return text.substr(0, std::max<std::int64_t>(count, 0));
    }
    std::size_t size = 0;
    while (size < text.size() && (!StartsCharacter(text[size]) || count-- > 0)) {
      ++size;
    }
    return text.substr(0, size);
  }

  // The number of bytes before a position, which counts from 1.
  [[nodiscard]] std::size_t Offset(std::string_view text, std::int64_t position) const {
    return position > 1 ? First(text, position - 1).size() : 0;
  }

 private:
  static bool StartsCharacter(char byte) { return !IsContinuationByte(byte); }

  bool bytes_;
};

// The arguments from `first` on, at every `step`, are numbers.
std::vector<NodePtr> WithNumbers(const Call& call, std::size_t first, std::size_t step = 1) {
  std::vector<NodePtr> arguments = call.Arguments();
  for (std::size_t i = first; i < arguments.size(); i += step) {
    RequireNumber(*arguments[i]);
  }
  return arguments;
}

std::string_view Order(std::string_view left, std::string_view right) {
  const int order = WithoutTrailingSpaces(left).compare(WithoutTrailingSpaces(right));
  if (order == 0) {
    return "0";
  }
  return order < 0 ? "-1" : "1";
}

// A comparison in which NULL is a value below all text.
class NullableComparison final : public Node {
 public:
  NullableComparison(const Call& call, bool equality)
      : Node(call.Returning(LogicalType::kInteger)),
        arguments_(call.Arguments()),
        equality_(equality) {}

  Value Evaluate(const ChangeContext& change) override {
    const Value left = arguments_[0]->Evaluate(change);
    const Value right = arguments_[1]->Evaluate(change);
    if (left.IsAbsent() || right.IsAbsent()) {
      return {};
    }
    std::string_view order = Order(left.Text(), right.Text());
    if (left.IsNull() != right.IsNull()) {
      order = left.IsNull() ? "-1" : "1";
    }
    if (equality_) {
      return Value(order == "0" ? "1" : "0");
    }
    return Value(order);
  }

 private:
  std::vector<NodePtr> arguments_;
  bool equality_;
};

NodePtr CompileTrim(const Call& call, std::string_view (*trim)(std::string_view)) {
  std::vector<NodePtr> arguments = call.Arguments();
  const Units units(arguments);
  return call.Strict(units.Type(), std::move(arguments),
                     [trim](StrictCall& given) { return trim(given.Text(0)); });
}

// Leaves bytes that are not UTF-8 as they are.
void AppendInCase(std::string_view text, bool upper, std::string& result) {
  while (!text.empty()) {
    const std::string_view rest = text;
    const auto character = static_cast<utf8proc_int32_t>(TakeCharacter(text));
    // Unicode gives the sharp s no capital of one character, though utf8proc does.
    const bool keeps = character == U'\u00DF' || character == kInvalidCharacter;
    if (keeps) {
      result += rest.substr(0, rest.size() - text.size());
    } else {
      AppendCharacter(upper ? utf8proc_toupper(character) : utf8proc_tolower(character), result);
    }
  }
}

NodePtr CompileLetterCase(const Call& call, bool upper) {
  std::vector<NodePtr> arguments = call.Arguments();
  const Units units(arguments);
  return call.Strict(units.Type(), std::move(arguments), [upper](StrictCall& given) {
    std::string& result = given.Scratch();
    result = given.Text(0);
    const char first = upper ? 'a' : 'A';
    unsigned bits = 0;
    for (char& byte : result) {
      bits |= static_cast<unsigned char>(byte);
      byte = static_cast<char>(byte >= first && byte < first + 26 ? byte ^ ('a' - 'A') : byte);
    }
    if (bits >= 0x80) {
      result.clear();
      AppendInCase(given.Text(0), upper, result);
    }
    return std::string_view(result);
  });
}

void AppendReplaced(std::string_view text, std::string_view sought, std::string_view replacement,
                    StrictCall& given) {
  for (std::size_t at = text.find(sought); at != std::string_view::npos && !sought.empty();
       at = text.find(sought)) {
    given.Append(text.substr(0, at));
    given.Append(replacement);
    text.remove_prefix(at + sought.size());
  }
  given.Append(text);
}

}  // namespace

NodePtr CompileStrCat(Call& call) {
  std::vector<NodePtr> arguments = call.Arguments();
  const Units units(arguments);
  return call.Strict(units.Type(), std::move(arguments), [](StrictCall& given) {
    for (std::size_t i = 0; i < given.Count(); ++i) {
      given.Append(given.Text(i));
    }
    return std::string_view(given.Scratch());
  });
}

NodePtr CompileStrNCat(Call& call) {
  if (call.Count() % 2 != 0) {
    throw call.Mistake("the last text of this @STRNCAT has no length",
                       "put a length after each text");
  }
  std::vector<NodePtr> arguments = WithNumbers(call, 1, 2);
  const Units units(arguments);
  return call.Strict(units.Type(), std::move(arguments), [units](StrictCall& given) {
    for (std::size_t i = 0; i < given.Count(); i += 2) {
      given.Append(units.First(given.Text(i), given.Integer(i + 1)));
    }
    return std::string_view(given.Scratch());
  });
}

NodePtr CompileStrCmp(Call& call) {
  std::vector<NodePtr> arguments = WithNumbers(call, 2);
  const Units units(arguments);
  return call.Strict(LogicalType::kInteger, std::move(arguments), [units](StrictCall& given) {
    const std::int64_t length = given.Count() > 2 ? given.Integer(2) : INT64_MAX;
    return Order(units.First(given.Text(0), length), units.First(given.Text(1), length));
  });
}

NodePtr CompileStrCmpNull(Call& call) {
  return std::make_unique<NullableComparison>(call, false);
}

NodePtr CompileStrEq(Call& call) {
  return call.Strict(LogicalType::kInteger, call.Arguments(), [](StrictCall& given) {
    return std::string_view(Order(given.Text(0), given.Text(1)) == "0" ? "1" : "0");
  });
}

NodePtr CompileStrEqNull(Call& call) {
  return std::make_unique<NullableComparison>(call, true);
}

NodePtr CompileStrExt(Call& call) {
  std::vector<NodePtr> arguments = WithNumbers(call, 1);
  const Units units(arguments);
  return call.Strict(units.Type(), std::move(arguments), [units](StrictCall& given) {
    const std::string_view start = units.First(given.Text(0), given.Integer(2));
    return start.substr(units.Offset(start, given.Integer(1)));
  });
}

NodePtr CompileStrFind(Call& call) {
  std::vector<NodePtr> arguments = WithNumbers(call, 2);
  const Units units(arguments);
  return call.Strict(LogicalType::kInteger, std::move(arguments), [units](StrictCall& given) {
    const std::string_view text = given.Text(0);
    const std::size_t start = given.Count() > 2 ? units.Offset(text, given.Integer(2)) : 0;
    const std::size_t at = text.find(given.Text(1), start);
    const bool found = at != std::string_view::npos && !given.Text(1).empty();
    return given.AppendInteger(found ? units.Length(text.substr(0, at)) + 1 : 0);
  });
}

NodePtr CompileStrLen(Call& call) {
  std::vector<NodePtr> arguments = call.Arguments();
  const Units units(arguments);
  return call.Strict(LogicalType::kInteger, std::move(arguments), [units](StrictCall& given) {
    return given.AppendInteger(units.Length(given.Text(0)));
  });
}

NodePtr CompileStrLTrim(Call& call) {
  return CompileTrim(call, WithoutLeadingSpaces);
}

NodePtr CompileStrRTrim(Call& call) {
  return CompileTrim(call, WithoutTrailingSpaces);
}

NodePtr CompileStrTrim(Call& call) {
  return CompileTrim(call, WithoutOuterSpaces);
}

NodePtr CompileStrSub(Call& call) {
  if (call.Count() % 2 == 0) {
    throw call.Mistake("the last text that this @STRSUB seeks has no replacement",
                       "add one; '' removes the text");
  }
  std::vector<NodePtr> arguments = call.Arguments();
  const Units units(arguments);
  return call.Strict(units.Type(), std::move(arguments),
                     [previous = std::string()](StrictCall& given) mutable {
                       std::string_view text = given.Text(0);
                       for (std::size_t i = 1; i < given.Count(); i += 2) {
                         given.Scratch().clear();
                         AppendReplaced(text, given.Text(i), given.Text(i + 1), given);
                         previous.swap(given.Scratch());
                         text = previous;
                       }
                       return text;
                     });
}

NodePtr CompileStrUp(Call& call) {
  return CompileLetterCase(call, true);
}

NodePtr CompileStrLower(Call& call) {
  return CompileLetterCase(call, false);
}

}  // namespace trailgate
