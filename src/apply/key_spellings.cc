#include "apply/key_spellings.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"

namespace trailgate {
namespace {

std::size_t HashOfSpelling(const KeySpellings::Key& key) {
  return absl::Hash<KeySpellings::Key>()(key);
}

}  // namespace

KeySpellings::KeySpellings(WriteShape search, std::vector<TextPart> text_parts)
    : search_(std::move(search)), text_parts_(std::move(text_parts)) {}

bool KeySpellings::IsTextPart(std::size_t place) const {
  return std::ranges::count(text_parts_, place, &TextPart::place) != 0;
}

void KeySpellings::Note(std::span<const Value> key) {
  const Key spelling = Spelling(key);
  if (const Key outline = Outline(spelling); outline != spelling) {
    const std::size_t hash = HashOfSpelling(spelling);
    std::size_t& known = spellings_.try_emplace(HashOfSpelling(outline), hash).first->second;
    known = known == hash ? hash : 0;
  }
}

std::map<KeySpellings::Key, Likeness> KeySpellings::Others(std::span<const Value> key,
                                                           Target& target) {
  if (std::ranges::all_of(text_parts_, &KeyFolding::IsExact, &TextPart::folding)) {
    return {};
  }
  if (!has_read_) {
    ReadKeys(target, [&](std::span<const Value> stored) { Note(stored); });
    has_read_ = true;
  }
  const Key sought = Spelling(key);
  const Key outline = Outline(sought);
  std::set<Key> candidates = {outline};
  if (const auto known = spellings_.find(HashOfSpelling(outline));
      known != spellings_.end() && known->second != HashOfSpelling(sought)) {
    ReadKeys(target, [&](std::span<const Value> stored) {
      if (Key found = Spelling(stored); Outline(found) == outline) {
        candidates.insert(std::move(found));
      }
    });
  }
  candidates.erase(sought);
  std::map<Key, Likeness> others;
  for (const Key& candidate : candidates) {
    Key other(key.size());
    std::ranges::transform(key, other.begin(), &Value::Text);
    Likeness likeness = Likeness::kSame;
    for (std::size_t index = 0; index < candidate.size(); ++index) {
      const TextPart& part = text_parts_[index];
      other[part.place] = candidate[index];
      likeness = std::max(likeness, part.folding.Compare(sought[index], candidate[index]));
    }
    if (likeness != Likeness::kDifferent) {
      others.emplace(std::move(other), likeness);
    }
  }
  return others;
}

bool KeySpellings::Spells(std::span<const Value> row, std::span<const Value> key) const {
  return Spelling(KeyIn(row)) == Spelling(key);
}

KeySpellings::Key KeySpellings::Spelling(std::span<const Value> key) const {
  Key spelling;
  spelling.reserve(text_parts_.size());
  for (const TextPart& part : text_parts_) {
    const std::string_view text = key[part.place].HasText() ? key[part.place].Text() : "";
    const bool is_padded = search_.table->columns[search_.match[part.place].index].type.padded;
    spelling.emplace_back(is_padded ? WithoutTrailingSpaces(text) : text);
  }
  return spelling;
}

KeySpellings::Key KeySpellings::Outline(const Key& spelling) const {
  Key outline;
  outline.reserve(text_parts_.size());
  for (const TextPart& part : text_parts_) {
    outline.push_back(part.folding.Outline(spelling[outline.size()]));
  }
  return outline;
}

std::vector<Value> KeySpellings::KeyIn(std::span<const Value> row) const {
  std::vector<Value> key;
  key.reserve(search_.match.size());
  for (const WrittenColumn& column : search_.match) {
    key.push_back(row[column.index]);
  }
  return key;
}

void KeySpellings::ReadKeys(Target& target, const Target::RowTaker& take) const {
  target.ReadRows({.table = search_.table}, {},
                  [&](std::span<const Value> row) { take(KeyIn(row)); });
}

}  // namespace trailgate
