#pragma once

#include <absl/container/flat_hash_set.h>
#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace trailgate {

// Numbers texts from 0, in the order in which they are met. A map from each text would be three
// times as large, and for a batch's keys would not fit into the processor's cache.
//
// A text that sorts after all others is new, as rising numbers are. It is indexed only once a
// search needs it.
class KeyNumbers {
 public:
  KeyNumbers() = default;
  KeyNumbers(const KeyNumbers&) = delete;
  KeyNumbers& operator=(const KeyNumbers&) = delete;

  [[nodiscard]] std::optional<std::uint32_t> Find(std::string_view text) {
    IndexAll();
    const auto found = entries_.find(Sought(text));
    return found == entries_.end() ? std::nullopt : std::optional(found->number);
  }

  // If the text is new, `keep` must return a view of it that lasts as long as this does.
  [[nodiscard]] std::uint32_t FindOrAdd(std::string_view text, const auto& keep) {
    const auto next = static_cast<std::uint32_t>(texts_.size());
    if (text.size() > greatest_.size() || (text.size() == greatest_.size() && text > greatest_)) {
      greatest_ = texts_.emplace_back(keep());
      return next;
    }
    IndexAll();
    const Sought sought(text);
    const auto add = [&](const auto& construct) {
      construct(Entry{sought.hash, next});
      texts_.push_back(keep());
    };
    return entries_.lazy_emplace(sought, add)->number;
  }

  // Whether each text has sorted after all before it.
  [[nodiscard]] bool HasOnlyRisen() const { return entries_.empty(); }

 private:
  struct Entry {
    std::uint32_t hash = 0;
    std::uint32_t number = 0;
  };

  struct Sought {
    explicit Sought(std::string_view given)
        : text(given), hash(static_cast<std::uint32_t>(XXH3_64bits(given.data(), given.size()))) {}

    std::string_view text;
    std::uint32_t hash;
  };

  struct Hash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)

    std::size_t operator()(const auto& key) const { return key.hash; }
  };

  struct Equal {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)

    bool operator()(const Entry& left, const Entry& right) const {
      return left.number == right.number;
    }

    bool operator()(const Entry& entry, const Sought& sought) const {
      return entry.hash == sought.hash && (*texts)[entry.number] == sought.text;
    }

    const std::vector<std::string_view>* texts = nullptr;
  };

  void IndexAll() {
    for (auto number = static_cast<std::uint32_t>(entries_.size()); number < texts_.size();
         ++number) {
      entries_.insert(Entry{Sought(texts_[number]).hash, number});
    }
  }

  std::vector<std::string_view> texts_;
  // By length, and then by bytes.
  std::string_view greatest_;
  absl::flat_hash_set<Entry, Hash, Equal> entries_{0, Hash(), Equal{&texts_}};
};

}  // namespace trailgate
