#include "connectors/mysql/ddl/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "connectors/mysql/binlog/words.h"
#include "connectors/mysql/quoting.h"

namespace trailgate::mysql::ddl {
namespace {

constexpr std::size_t kMostStatementBytes = std::size_t{1} << 20;
constexpr std::size_t kMostShownBytes = std::size_t{16} << 10;
constexpr int kDeepestNesting = 200;
constexpr std::string_view kDecimalDigits = "0123456789";
constexpr auto kLongSymbols = std::to_array<std::string_view>(
    {"<=>", "->>", "<=", ">=", "<>", "!=", "<<", ">>", "||", "&&", "->"});

bool StartsWord(std::string_view text) {
  return !text.empty() && binlog::IsInWord(text.front());
}

std::size_t EndOfDigits(std::string_view text, std::size_t from) {
  return std::min(text.find_first_not_of(kDecimalDigits, from), text.size());
}

// 0 if `text` starts with none. A name may start with digits too.
std::size_t NumberLength(std::string_view text) {
  std::size_t end = EndOfDigits(text, 0);
  const bool has_point = text.substr(end).starts_with('.');
  end = has_point ? EndOfDigits(text, end + 1) : end;
  if (end == (has_point ? 1 : 0)) {
    return 0;
  }
  if (const std::string_view rest = text.substr(end);
      rest.size() > 1 && IsAmong(rest.substr(0, 1), "e")) {
    const std::size_t digits = rest[1] == '-' || rest[1] == '+' ? 2 : 1;
    end += EndOfDigits(rest, digits) > digits ? EndOfDigits(rest, digits) : 0;
  }
  return StartsWord(text.substr(end)) ? 0 : end;
}

std::size_t BitsLength(std::string_view text) {
  const std::string start = LowerCase(text.substr(0, 2));
  const bool is_quoted = start == "x'" || start == "b'";
  if (!is_quoted && !text.starts_with("0x") && !text.starts_with("0b")) {
    return 0;
  }
  const std::string_view digits =
      start.find('x') == std::string::npos ? "01" : "0123456789abcdefABCDEF";
  const std::size_t end = std::min(text.find_first_not_of(digits, 2), text.size());
  if (is_quoted) {
    return text.substr(end).starts_with('\'') ? end + 1 : 0;
  }
  return end > 2 && !StartsWord(text.substr(end)) ? end : 0;
}

class Lexer {
 public:
  explicit Lexer(const binlog::Query& query) : query_(query), words_(query) {}

  Lexed Run() {
    while (!words_.AtEnd()) {
      Add(Next());
    }
    if (!lexed_.tokens.empty() && lexed_.tokens.back().IsOneOf(";")) {
      lexed_.tokens.pop_back();
    }
    lexed_.shown += query_.text.substr(shown_until_);
    if (lexed_.shown.size() > kMostShownBytes) {
      lexed_.shown.resize(CutToBytes(lexed_.shown, kMostShownBytes).size());
      lexed_.shown += "...";
    }
    return std::move(lexed_);
  }

 private:
  using enum Token::Kind;

  [[nodiscard]] std::size_t Offset() const { return words_.Raw().data() - query_.text.data(); }

  Token Next() {
    const std::string_view rest = query_.text.substr(Offset());
    if (rest.front() == '`' || (rest.front() == '"' && query_.ansi_quotes)) {
      return {kName, words_.Take()};
    }
    if (rest.front() == '\'' || rest.front() == '"') {
      return NextString();
    }
    if (const std::size_t length = BitsLength(rest); length > 0) {
      return {kBits, LowerCase(Pass(length))};
    }
    // As in shop.2024_orders.
    const bool is_dot =
        rest.front() == '.' && Offset() > 0 &&
        (StartsWord(query_.text.substr(Offset() - 1)) || query_.text[Offset() - 1] == '`');
    if (const std::size_t length = is_dot ? 0 : NumberLength(rest); length > 0) {
      return {kNumber, std::string(Pass(length))};
    }
    if (rest.starts_with("N'") || rest.starts_with("n'")) {
      words_.Skip();
      return NextString();
    }
    for (const std::string_view symbol : kLongSymbols) {
      if (rest.starts_with(symbol)) {
        return {kSymbol, std::string(Pass(symbol.size()))};
      }
    }
    return {StartsWord(rest) ? kWord : kSymbol, words_.Take()};
  }

  std::string_view Pass(std::size_t length) {
    const std::size_t start = Offset();
    while (!words_.AtEnd() && Offset() < start + length) {
      words_.Skip();
    }
    return query_.text.substr(start, length);
  }

  Token NextString() {
    const std::string_view raw = words_.Raw();
    if (IsSecretNext()) {
      lexed_.shown.append(query_.text, shown_until_, Offset() - shown_until_).append("'***'");
      shown_until_ = Offset() + raw.size();
    }
    std::string plain = words_.Take();
    return {kString, query_.backslash_escapes ? FromLiteral(raw) : std::move(plain)};
  }

  [[nodiscard]] bool IsSecretNext() const {
    Tokens before = lexed_.tokens;
    if (!before.empty() && before.back().IsOneOf("=")) {
      before = before.first(before.size() - 1);
    }
    return !before.empty() && before.back().IsName() &&
           IsAmong(before.back().text, "connection password option_list remote_password");
  }

  void Add(Token token) {
    depth_ += static_cast<int>(token.IsOneOf("(")) - static_cast<int>(token.IsOneOf(")"));
    if (depth_ > kDeepestNesting) {
      lexed_.why_refused =
          fmt::format("it has more than {} levels of parentheses", kDeepestNesting);
    }
    if (token.kind == kString && !lexed_.tokens.empty() && lexed_.tokens.back().kind == kString) {
      lexed_.tokens.back().text += token.text;
    } else {
      lexed_.tokens.push_back(std::move(token));
    }
  }

  const binlog::Query& query_;
  binlog::Words words_;
  Lexed lexed_;
  std::size_t shown_until_ = 0;
  int depth_ = 0;
};

}  // namespace

Lexed Lex(const binlog::Query& query) {
  binlog::Query start = query;
  start.text = query.text.substr(0, kMostStatementBytes);
  Lexed lexed = Lexer(start).Run();
  if (query.text.size() > kMostStatementBytes) {
    lexed.why_refused = fmt::format("it is longer than {} bytes", kMostStatementBytes);
  }
  return lexed;
}

}  // namespace trailgate::mysql::ddl
