#include "syntax/scanner.h"

#include <absl/strings/ascii.h>

#include <utility>

#include "base/text.h"
#include "syntax/characters.h"
#include "syntax/utf8.h"

namespace trailgate {
namespace {

std::u32string Decode(std::string_view text) {
  std::u32string characters;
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

Scanner::Scanner(std::string_view text, Location start) : frames_{{std::move(start)}} {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput, "this text is UTF-16, or binary data",
                "save it as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8", Where());
  }
  const std::u32string characters = Decode(WithoutByteOrderMark(text));
  rest_.assign(characters.begin(), characters.end());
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
  return frames_.back().where;
}

void Scanner::Skip(std::size_t count) {
  for (; count > 0 && !rest_.empty(); --count) {
    const char32_t character = rest_.front();
    rest_.pop_front();
    ++step_;
    Frame& frame = frames_.back();
    if (!frame.is_value) {
      frame.where.line += character == U'\n' ? 1 : 0;
      frame.where.column = character == U'\n' ? 1 : frame.where.column + 1;
    }
    if (frames_.size() == 1) {
      AppendCharacter(character, echo_);
    } else if (--frame.left == 0) {
      frames_.pop_back();
      ++step_;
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

void Scanner::TakeInto(std::vector<Passage>& passages) {
  if (passages.empty() || passages.back().next_step != step_) {
    passages.push_back({.start = Where()});
  }
  passages.back().text += Peek();
  passages.back().next_step = step_ + 1;
  Skip();
}

void Scanner::InsertValue(std::string_view text, Location where) {
  Insert(Decode(text), {.where = std::move(where), .depth = Depth(), .is_value = true});
}

void Scanner::InsertExpansion(std::span<const Passage> passages, int depth) {
  for (std::size_t i = passages.size(); i-- > 0;) {
    Insert(passages[i].text, {.where = passages[i].start, .depth = depth});
  }
}

void Scanner::Insert(std::u32string_view text, Frame frame) {
  if (!text.empty()) {
    rest_.insert(rest_.begin(), text.begin(), text.end());
    frame.left = text.size();
    frames_.push_back(std::move(frame));
    ++step_;
  }
}

void Scanner::DropInsertedText() {
  while (frames_.size() > 1) {
    Skip();
  }
}

void Scanner::DropAll() {
  rest_.clear();
  frames_.resize(1);
}

std::string Scanner::TakeEcho() {
  return std::exchange(echo_, {});
}

}  // namespace trailgate
