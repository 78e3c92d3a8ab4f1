#include "apply/key_spellings.h"

#include <absl/hash/hash.h>

#include <algorithm>

#include "base/text.h"

namespace trailgate {
namespace {

std::size_t HashOfSpelling(const KeySpellings::Key& key) {
  return absl::Hash<KeySpellings::Key>()(key);
}

}  // namespace

void KeySpellings::Note(std::span<const Value> key) {
  const auto [exact, folded] = Spell(key);
  if (exact != folded) {
    const std::size_t hash = HashOfSpelling(exact);
    std::size_t& known = spellings_.try_emplace(HashOfSpelling(folded), hash).first->second;
    known = known == hash ? hash : 0;
  }
}

std::set<KeySpellings::Key> KeySpellings::Others(std::span<const Value> key, Target& target) {
  if (!has_read_) {
    ReadKeys(target, [&](std::span<const Value> stored) { Note(stored); });
    has_read_ = true;
  }
  const Spelled sought = Spell(key);
  std::set<Key> texts = {sought.folded};
  if (const auto known = spellings_.find(HashOfSpelling(sought.folded));
      known != spellings_.end() && known->second != HashOfSpelling(sought.exact)) {
    ReadKeys(target, [&](std::span<const Value> stored) {
      if (Spelled found = Spell(stored); found.folded == sought.folded) {
        texts.insert(std::move(found.exact));
      }
    });
  }
  texts.erase(sought.exact);
  std::set<Key> others;
  for (const Key& text : texts) {
    Key other(key.size());
    std::ranges::transform(key, other.begin(), &Value::Text);
    for (std::size_t place = 0; place < text.size(); ++place) {
      other[text_parts_[place]] = text[place];
    }
    others.insert(std::move(other));
  }
  return others;
}

KeySpellings::Spelled KeySpellings::Spell(std::span<const Value> key) const {
  Spelled spelled;
  for (const std::size_t part : text_parts_) {
    const std::string_view text = key[part].HasText() ? key[part].Text() : "";
    const std::string_view trimmed = text.substr(0, text.find_last_not_of(' ') + 1);
    const bool is_padded = search_.table->columns[search_.match[part].index].type.padded;
    spelled.exact.emplace_back(is_padded ? trimmed : text);
    spelled.folded.push_back(LowerCase(trimmed));
  }
  return spelled;
}

void KeySpellings::ReadKeys(Target& target, const Target::RowTaker& take) const {
  std::vector<Value> key(search_.match.size());
  target.ReadRows({.table = search_.table}, {}, [&](std::span<const Value> row) {
    for (std::size_t part = 0; part < key.size(); ++part) {
      key[part] = row[search_.match[part].index];
    }
    take(key);
  });
}

}  // namespace trailgate
