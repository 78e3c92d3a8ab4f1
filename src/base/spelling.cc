#include "base/spelling.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace trailgate {
namespace {

std::size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(to[i]);
      const std::size_t replaced = diagonal + (same ? 0 : 1);
      diagonal = row[i + 1];
      row[i + 1] = std::min({replaced, row[i] + 1, row[i + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> NearestSpelling(std::string_view word,
                                           std::span<const std::string_view> candidates) {
  std::size_t limit = std::clamp<std::size_t>(word.size() / 3, 2, 4);
  std::optional<std::string> nearest;
  for (const std::string_view candidate : candidates) {
    if (word.size() > candidate.size() + limit) {
      continue;
    }
    const std::size_t distance = EditDistance(word, candidate);
    if (distance < limit || (distance == limit && !nearest)) {
      limit = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string SpellingRemedy(const std::optional<std::string>& nearest, std::string otherwise) {
  return nearest ? "write " + *nearest + ", if that is what you meant" : std::move(otherwise);
}

}  // namespace trailgate
