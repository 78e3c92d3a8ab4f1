#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>
#include <span>
#include <string>
#include <vector>

#include "db/target.h"

namespace trailgate {

// A source may let a child spell its parent's key in another letter case, or with trailing spaces,
// and no index of a target that compares exactly finds those. So the mirror is read once, and what
// is written to it afterwards is noted.
class KeySpellings {
 public:
  using Key = std::vector<std::string>;

  // `text_parts` are the places in `search.match` whose spelling may differ.
  KeySpellings(WriteShape search, std::vector<std::size_t> text_parts)
      : search_(std::move(search)), text_parts_(std::move(text_parts)) {}

  [[nodiscard]] bool HasRead() const { return has_read_; }

  // The mirror has been given a row with this key.
  void Note(std::span<const Value> key);

  // The other ways in which the mirror may spell it.
  [[nodiscard]] std::set<Key> Others(std::span<const Value> key, Target& target);

 private:
  struct Spelled {
    Key exact;
    Key folded;
  };

  // Only its text parts.
  [[nodiscard]] Spelled Spell(std::span<const Value> key) const;
  void ReadKeys(Target& target, const Target::RowTaker& take) const;

  WriteShape search_;
  std::vector<std::size_t> text_parts_;
  bool has_read_ = false;
  // From the hash of a folded key to that of its one other spelling, or to 0 if it has several.
  absl::flat_hash_map<std::size_t, std::size_t> spellings_;
};

}  // namespace trailgate
