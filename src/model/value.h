#pragma once

#include <cstdint>
#include <string_view>

namespace trailgate {

// One column of one row image: canonical text, NULL, or absent because the source did not log it.
// It only views its text; whatever hands it out says how long that lives.
class Value {
 public:
  // Absent.
  constexpr Value() = default;

  explicit constexpr Value(std::string_view text)
      : data_(text.empty() ? "" : text.data()),
        size_(static_cast<std::uint32_t>(text.size())),
        state_(State::kText) {}

  [[nodiscard]] static constexpr Value Null() {
    Value value;
    value.state_ = State::kNull;
    return value;
  }

  [[nodiscard]] constexpr bool IsAbsent() const { return state_ == State::kAbsent; }
  [[nodiscard]] constexpr bool IsNull() const { return state_ == State::kNull; }
  [[nodiscard]] constexpr bool HasText() const { return state_ == State::kText; }

  // Empty for NULL and absent.
  [[nodiscard]] constexpr std::string_view Text() const { return {data_, size_}; }

  constexpr bool operator==(const Value& other) const {
    return state_ == other.state_ && Text() == other.Text();
  }

 private:
  enum class State : std::uint8_t { kAbsent, kNull, kText };

  const char* data_ = "";
  std::uint32_t size_ = 0;
  State state_ = State::kAbsent;
};

}  // namespace trailgate
