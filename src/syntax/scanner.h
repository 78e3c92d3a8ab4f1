#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>

#include "base/error.h"

namespace trailgate {

// Hands out the characters of a text, with every kind of line end as \n, and knows their places.
class Scanner {
 public:
  // `start` is the place of the first character. Refuses UTF-16 and binary data.
  Scanner(std::string_view text, Location start);

  [[nodiscard]] char32_t Peek(std::size_t ahead = 0) const;

  // Whether these ASCII characters come next, in any letter case.
  [[nodiscard]] bool At(std::string_view text, std::size_t ahead = 0) const;

  // The first character that is not a blank, looking from `ahead` onwards.
  [[nodiscard]] char32_t PeekPastBlanks(std::size_t ahead) const;

  [[nodiscard]] Location Where() const;

  void Skip(std::size_t count = 1);

  // Stops before the line end.
  void SkipRestOfLine();

  // Moves the next character to the end of `text`. Refuses one that is not UTF-8.
  void TakeInto(std::string& text);

  // Has `text` read next, as if all of it stood at `column` of this line.
  void Insert(std::string_view text, int column);
  [[nodiscard]] bool InInsertedText() const { return inserted_ > 0; }

  // What has been passed since the last call, without inserted text.
  [[nodiscard]] std::string TakeEcho();

 private:
  std::deque<char32_t> rest_;
  Location where_;
  std::size_t inserted_ = 0;
  int inserted_column_ = 0;
  std::string echo_;
};

}  // namespace trailgate
