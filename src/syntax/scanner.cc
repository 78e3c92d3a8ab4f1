#include "syntax/scanner.h"

#include <absl/strings/ascii.h>

#include <utility>

#include "syntax/characters.h"
#include "syntax/utf8.h"

namespace trailgate {
namespace {

std::deque<char32_t> Decode(std::string_view text) {
  std::deque<char32_t> characters;
  while (!text.empty()) {
    if (text.starts_with("\r\n")) {
      text.remove_prefix(1);
    }
    const char32_t character = TakeCharacter(text);
    characters.push_back(character == U'\r' ? U'\n' : character);
  }
  return characters;
}

}  // namespace

Scanner::Scanner(std::string_view text, Location start) : where_(std::move(start)) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput, "this text is UTF-16, or binary data",
                "save it as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8", where_);
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  rest_ = Decode(text);
}

char32_t Scanner::Peek(std::size_t ahead) const {
  return ahead < rest_.size() ? rest_[ahead] : kNoCharacter;
}

bool Scanner::At(std::string_view text, std::size_t ahead) const {
  for (const char wanted : text) {
    const char32_t found = Peek(ahead++);
    if (found >= 0x80 || absl::ascii_toupper(found) != absl::ascii_toupper(wanted)) {
      return false;
    }
  }
  return true;
}

char32_t Scanner::PeekPastBlanks(std::size_t ahead) const {
  while (IsBlank(Peek(ahead))) {
    ++ahead;
  }
  return Peek(ahead);
}

Location Scanner::Where() const {
  return {where_.file, where_.line, InInsertedText() ? inserted_column_ : where_.column};
}

void Scanner::Skip(std::size_t count) {
  for (; count > 0 && !rest_.empty(); --count) {
    const char32_t character = rest_.front();
    rest_.pop_front();
    if (InInsertedText()) {
      --inserted_;
      continue;
    }
    AppendCharacter(character, echo_);
    ++where_.column;
    if (character == U'\n') {
      ++where_.line;
      where_.column = 1;
    }
  }
}

void Scanner::SkipRestOfLine() {
  while (!IsLineEnd(Peek())) {
    Skip();
  }
}

void Scanner::TakeInto(std::string& text) {
  if (Peek() == kInvalidCharacter) {
    const Location where = Where();
    Skip();
    throw Error(ErrorCode::kInvalidInput, "this character is not valid UTF-8",
                "save the text as UTF-8; only comments may be in another encoding", where);
  }
  AppendCharacter(Peek(), text);
  Skip();
}

void Scanner::Insert(std::string_view text, int column) {
  const std::deque<char32_t> characters = Decode(text);
  rest_.insert(rest_.begin(), characters.begin(), characters.end());
  inserted_ += characters.size();
  inserted_column_ = column;
}

std::string Scanner::TakeEcho() {
  return std::exchange(echo_, {});
}

}  // namespace trailgate
