#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

namespace trailgate {

// Files that were written for Oracle or MySQL name errors by their numbers; 100 is the standard's
// "no data".
// `number` has no leading zeros.
[[nodiscard]] inline std::optional<std::string_view> SqlStateOfNumber(std::string_view number) {
  using Pair = std::pair<std::string_view, std::string_view>;
  static constexpr auto kStates = std::to_array<Pair>({{"1", "23505"},
                                                       {"100", "02000"},
                                                       {"1400", "23502"},
                                                       {"1403", "02000"},
                                                       {"1407", "23502"},
                                                       {"1438", "22003"},
                                                       {"1722", "22P02"},
                                                       {"2290", "23514"},
                                                       {"2291", "23503"},
                                                       {"2292", "23503"},
                                                       {"12899", "22001"},
                                                       // MySQL's and MariaDB's.
                                                       {"1048", "23502"},
                                                       {"1062", "23505"},
                                                       {"1264", "22003"},
                                                       {"1292", "22007"},
                                                       {"1364", "23502"},
                                                       {"1366", "22P02"},
                                                       {"1406", "22001"},
                                                       {"1451", "23503"},
                                                       {"1452", "23503"},
                                                       {"3819", "23514"},
                                                       {"4025", "23514"}});
  const auto* const found = std::ranges::find(kStates, number, &Pair::first);
  return found == kStates.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace trailgate
