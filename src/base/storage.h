#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace trailgate {

// Keeps alive the memory that views point into. Moving it leaves those views valid.
class Storage {
 public:
  // Returns uninitialised bytes.
  [[nodiscard]] std::span<char> Allocate(std::size_t size);

  // Returns `count` default-constructed objects.
  template <typename T>
  [[nodiscard]] std::span<T> AllocateArray(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    T* const first = reinterpret_cast<T*>(Allocate(count * sizeof(T)).data());
    std::uninitialized_default_construct_n(first, count);
    return {first, count};
  }

  [[nodiscard]] std::string_view Copy(std::string_view text);

  // What the items view is not copied.
  template <typename T>
  [[nodiscard]] std::span<T> CopyArray(std::span<const T> items) {
    const std::span<T> copy = AllocateArray<T>(items.size());
    std::ranges::copy(items, copy.begin());
    return copy;
  }

  // Takes a share of `owner`, which holds `size` bytes.
  void Keep(std::shared_ptr<const void> owner, std::size_t size);

  // Takes a share of all that `other` holds now.
  void KeepAll(const Storage& other);

  [[nodiscard]] std::size_t Bytes() const { return bytes_; }

 private:
  static constexpr std::size_t kAlignment = 8;

  [[nodiscard]] std::span<char> AllocateChunk(std::size_t size);

  std::vector<std::shared_ptr<const void>> owners_;
  std::span<char> spare_;
  std::size_t bytes_ = 0;
};

}  // namespace trailgate
