#include "syntax/expression_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/text.h"
#include "model/number_text.h"
#include "syntax/escapes.h"

namespace trailgate {
namespace {

using Kind = Expression::Kind;

constexpr const char* kKeyRemedy = "write a key as @GETENV('OSVARIABLE', 'NAME'), or in quotes";

// From the loosest binding to the tightest.
enum class Level : std::uint8_t { kOr, kAnd, kComparison, kSum, kProduct, kSign };

struct Operator {
  std::string text;
  Level level = Level::kOr;
  int tokens = 1;
};

std::optional<Operator> PeekComparison(const Cursor& cursor) {
  const Token& first = cursor.Peek();
  const std::string pair =
      cursor.Peek(1).kind == TokenKind::kSymbol ? first.text + cursor.Peek(1).text : "";
  if (pair == "<=" || pair == ">=" || pair == "<>" || pair == "!=") {
    return Operator{pair == "!=" ? "<>" : pair, Level::kComparison, 2};
  }
  if (IsSymbol(first, '=') || IsSymbol(first, '<') || IsSymbol(first, '>')) {
    return Operator{first.text, Level::kComparison};
  }
  return std::nullopt;
}

std::optional<Operator> PeekOperator(const Cursor& cursor) {
  const Token& token = cursor.Peek();
  if (IsKeyword(token, "OR")) {
    return Operator{"OR", Level::kOr};
  }
  if (IsKeyword(token, "AND")) {
    return Operator{"AND", Level::kAnd};
  }
  if (IsSymbol(token, '+') || IsSymbol(token, '-')) {
    return Operator{token.text, Level::kSum};
  }
  // A backslash may be part of a name, so to the lexer it is a word.
  if (IsSymbol(token, '*') || IsSymbol(token, '/') || IsKeyword(token, "\\")) {
    return Operator{token.text, Level::kProduct};
  }
  return token.kind == TokenKind::kSymbol ? PeekComparison(cursor) : std::nullopt;
}

bool StartsWithDigit(const Token& token) {
  return token.kind == TokenKind::kWord && token.text.find_first_of("0123456789") == 0;
}

// The lexer cuts 1.5e-3 at the point and at the sign.
std::optional<std::string> TakeNumber(Cursor& cursor) {
  std::string text;
  std::size_t count = 0;
  const auto append_if = [&](bool wanted) {
    if (wanted && (count == 0 || cursor.Peek(count).joined)) {
      text += cursor.Peek(count++).text;
    }
  };
  append_if(StartsWithDigit(cursor.Peek()));
  append_if(IsSymbol(cursor.Peek(count), '.'));
  append_if(text.ends_with('.') && cursor.Peek(count).kind == TokenKind::kWord);
  if (text.ends_with('e') || text.ends_with('E')) {
    append_if(IsSymbol(cursor.Peek(count), '-') || IsSymbol(cursor.Peek(count), '+'));
    append_if(StartsWithDigit(cursor.Peek(count)));
  }
  if (!ParseNumber(text)) {
    return std::nullopt;
  }
  for (; count > 0; --count) {
    cursor.Take();
  }
  return text;
}

void CheckDepth(int depth, const Location& where) {
  if (depth > kMaxExpressionDepth) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("this expression nests more than {} deep", kMaxExpressionDepth),
                "simplify it; @VALONEOF, @CASE and @EVAL take lists of any length", where);
  }
}

struct Tree {
  Expression root;
  int height = 1;

  void Adopt(Tree operand) {
    height = std::max(height, operand.height + 1);
    CheckDepth(height, root.where);
    root.operands.push_back(std::move(operand.root));
  }
};

Tree Leaf(Kind kind, std::string text, const Location& where) {
  return {{.kind = kind, .text = std::move(text), .where = where}};
}

class Parser {
 public:
  explicit Parser(Cursor& cursor) : cursor_(cursor) {}

  // Reads operands joined by operators that bind at least as tightly as `loosest`.
  Tree Parse(Level loosest) {
    CheckDepth(++depth_, cursor_.Peek().where);
    Tree left = ParseOperand();
    Operator previous;
    for (std::optional<Operator> next = PeekOperator(cursor_); next && next->level >= loosest;
         next = PeekOperator(cursor_)) {
      const Location where = cursor_.Peek().where;
      if (next->level == Level::kComparison && previous.level == Level::kComparison) {
        throw Error(ErrorCode::kInvalidInput, "one comparison follows another",
                    "join them with AND, as in 1 < a AND a < 5", where);
      }
      if (next->text != previous.text) {
        Tree joined = Leaf(Kind::kOperator, next->text, where);
        joined.Adopt(std::move(left));
        left = std::move(joined);
      }
      for (int i = 0; i < next->tokens; ++i) {
        cursor_.Take();
      }
      previous = *next;
      left.Adopt(Parse(static_cast<Level>(static_cast<int>(previous.level) + 1)));
    }
    --depth_;
    return left;
  }

 private:
  Tree ParseOperand() {
    const Token& token = cursor_.Peek();
    if (IsKeyword(token, "NOT")) {
      return ParsePrefix(Level::kComparison);
    }
    if (IsSymbol(token, '-') || IsSymbol(token, '+')) {
      return ParsePrefix(Level::kSign);
    }
    if (cursor_.AcceptSymbol('(')) {
      Tree inner = Parse(Level::kOr);
      cursor_.ExpectSymbol(')', "add the missing ) or operator");
      return inner;
    }
    if (IsSymbol(token, '@')) {
      return ParseCall();
    }
    if (token.kind == TokenKind::kSingleQuoted) {
      return Leaf(Kind::kText, Unescaped(cursor_.Take()), token.where);
    }
    if (std::optional<std::string> number = TakeNumber(cursor_)) {
      return Leaf(Kind::kNumber, std::move(*number), token.where);
    }
    return ParseColumn();
  }

  Tree ParsePrefix(Level operand) {
    const Token& token = cursor_.Take();
    Tree tree = Leaf(Kind::kOperator, UpperCase(token.text), token.where);
    tree.Adopt(Parse(operand));
    return tree;
  }

  Tree ParseCall() {
    const Location where = cursor_.Take().where;
    // Errors repeat a function's name, so only @GETENV may stand where a key is expected.
    const Token& word = cursor_.Peek();
    if (word.kind != TokenKind::kWord || (word.secret && !IsKeyword(word, "GETENV"))) {
      throw cursor_.Unexpected(
          "a function's name",
          word.secret ? kKeyRemedy : "write it after the @, as in @STRCAT(a, b)");
    }
    Tree call = Leaf(Kind::kCall, UpperCase(cursor_.Take().text), where);
    const std::string name = call.root.text;
    if (name == "PRESENT" || name == "ABSENT" || name == "NULL") {
      return call;
    }
    cursor_.ExpectSymbol('(', "put brackets after a function's name, even if they are empty");
    if (cursor_.AcceptSymbol(')')) {
      return call;
    }
    do {
      call.Adopt(Parse(Level::kOr));
    } while (cursor_.AcceptSymbol(','));
    cursor_.ExpectSymbol(')', "add the missing ), or a comma between the arguments");
    return call;
  }

  Tree ParseColumn() {
    const bool is_before = IsKeyword(cursor_.Peek(), "BEFORE");
    Tree name = ParseName();
    if (name.root.kind == Kind::kName && IsSymbol(cursor_.Peek(), '(')) {
      throw Error(ErrorCode::kInvalidInput, "a bracket follows this name",
                  "start a function's name with @, or add the missing operator", name.root.where);
    }
    if (!cursor_.AcceptSymbol('.')) {
      return name;
    }
    Tree tree = is_before ? Leaf(Kind::kCall, "BEFORE", name.root.where)
                          : Leaf(Kind::kOperator, ".", name.root.where);
    if (!is_before) {
      tree.Adopt(std::move(name));
    }
    do {
      tree.Adopt(ParseName());
    } while (!is_before && cursor_.AcceptSymbol('.'));
    return tree;
  }

  Tree ParseName() {
    const Token& token = cursor_.Peek();
    const bool quoted = token.kind == TokenKind::kDoubleQuoted;
    if (!quoted && (token.kind != TokenKind::kWord || token.secret || PeekOperator(cursor_))) {
      throw cursor_.Unexpected(
          "a value",
          token.secret ? kKeyRemedy : "write a column, a number, 'text' or a function here");
    }
    return Leaf(quoted ? Kind::kDoubleQuoted : Kind::kName, Unescaped(cursor_.Take()), token.where);
  }

  Cursor& cursor_;
  int depth_ = 0;
};

}  // namespace

Expression ParseExpression(Cursor& cursor) {
  return Parser(cursor).Parse(Level::kOr).root;
}

}  // namespace trailgate
