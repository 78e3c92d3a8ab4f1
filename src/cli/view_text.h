#pragma once

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "home/time_text.h"

// The members of a view, as text.
namespace trailgate {

enum class TimeDigits : std::uint8_t { kMinutes = 16, kSeconds = 19, kMicroseconds = 26 };

// A text or a number; empty if it is missing.
[[nodiscard]] inline std::string TextAt(const nlohmann::json& view, const char* name) {
  const auto member = view.find(name);
  if (member == view.end() || member->is_null()) {
    return "";
  }
  return member->is_string() ? member->get<std::string>() : member->dump();
}

[[nodiscard]] inline std::string TimeAt(const nlohmann::json& view, const char* name,
                                        TimeDigits digits) {
  std::string text = TextAt(view, name).substr(0, static_cast<std::size_t>(digits));
  std::ranges::replace(text, 'T', ' ');
  return text;
}

[[nodiscard]] inline std::string DurationAt(const nlohmann::json& view, const char* name) {
  return DurationText(std::chrono::seconds(view.at(name).get<std::int64_t>()));
}

}  // namespace trailgate
