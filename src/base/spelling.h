#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace trailgate {

// The candidate that `word` is most likely a misspelling of, in any letter case.
[[nodiscard]] std::optional<std::string> NearestSpelling(
    std::string_view word, std::span<const std::string_view> candidates);

// The remedy that offers such a candidate, or `otherwise` if there is none.
[[nodiscard]] std::string SpellingRemedy(const std::optional<std::string>& nearest,
                                         std::string otherwise = {});

}  // namespace trailgate
