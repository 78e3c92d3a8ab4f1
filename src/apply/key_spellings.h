#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "apply/key_folding.h"
#include "db/target.h"

namespace trailgate {

// A source may let a child spell its parent's key in another letter case, with other accents or
// with trailing spaces, and no index of a target that compares otherwise finds those. So the mirror
// is read once, and what is written to it afterwards is noted.
class KeySpellings {
 public:
  using Key = std::vector<std::string>;

  // A place in the search's `match` that the target may compare otherwise than the source.
  struct TextPart {
    std::size_t place = 0;
    KeyFolding folding;
  };

  KeySpellings(WriteShape search, std::vector<TextPart> text_parts);

  [[nodiscard]] bool HasRead() const { return has_read_; }

  [[nodiscard]] bool IsTextPart(std::size_t place) const;

  // The mirror has been given a row with this key.
  void Note(std::span<const Value> key);

  // The other ways in which the mirror may spell it. None is kDifferent.
  [[nodiscard]] std::map<Key, Likeness> Others(std::span<const Value> key, Target& target);

  // Whether a whole row of the mirror spells the key in just this way.
  [[nodiscard]] bool Spells(std::span<const Value> row, std::span<const Value> key) const;

 private:
  // These two have only the text parts.
  [[nodiscard]] Key Spelling(std::span<const Value> key) const;
  [[nodiscard]] Key Outline(const Key& spelling) const;
  [[nodiscard]] std::vector<Value> KeyIn(std::span<const Value> row) const;
  void ReadKeys(Target& target, const Target::RowTaker& take) const;

  WriteShape search_;
  std::vector<TextPart> text_parts_;
  bool has_read_ = false;
  // From the hash of an outline to that of its one other spelling, or to 0 if it has several.
  absl::flat_hash_map<std::size_t, std::size_t> spellings_;
};

}  // namespace trailgate
