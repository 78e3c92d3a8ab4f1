#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace trailgate {

// Characters that stood side by side, kept to be read again: part of a macro or of its argument.
struct Passage {
  std::u32string text;
  Location start;
  // Tells the Scanner whether its next character continues this passage.
  std::uint64_t next_step = 0;
};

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

  // Moves the next character, with its place, to the end of `passages`.
  void TakeInto(std::vector<Passage>& passages);

  // Has a variable's value read next, as if all of it stood at `where`.
  void InsertValue(std::string_view text, Location where);
  [[nodiscard]] bool InValue() const { return frames_.back().is_value; }

  // Has a macro's expansion read next. `depth` counts the calls that led to it.
  void InsertExpansion(std::span<const Passage> passages, int depth);
  [[nodiscard]] int Depth() const { return frames_.back().depth; }

  void DropInsertedText();
  void DropAll();

  // What has been passed since the last call, without inserted text.
  [[nodiscard]] std::string TakeEcho();

 private:
  struct Frame {
    Location where;
    // How many of the characters to come are its own. Not kept for the text itself.
    std::size_t left = 0;
    int depth = 0;
    bool is_value = false;
  };

  void Insert(std::u32string_view text, Frame frame);

  std::deque<char32_t> rest_;
  // The text itself, then whatever has been inserted. The next character is the last one's.
  std::vector<Frame> frames_;
  // Rises by one with each character, and by more where the next comes from another place.
  std::uint64_t step_ = 1;
  std::string echo_;
};

}  // namespace trailgate
