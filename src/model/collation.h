#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace trailgate {

// Which texts a source takes for equal. The default stands for one of which nothing is known.
struct Collation {
  // For which texts `folds` decide. Trails store these numbers.
  enum class Certainty : std::uint8_t {
    // Letters may act in pairs, as ch does in Czech.
    kNoText = 0,
    // Those without combining marks, invisible characters and compatibility forms.
    kPlainText = 1,
    kAllText = 2,
  };
  static constexpr char kEndOfFold = '\xFF';

  std::string name;
  bool ignores_trailing_spaces = false;
  Certainty certainty = Certainty::kNoText;
  // The characters that count as others, in order; null if none does. Each fold is the first and
  // the last character of a run, the text that each of those counts as, and kEndOfFold.
  std::shared_ptr<const std::string> folds;

  // The name implies the rest.
  bool operator==(const Collation& other) const { return name == other.name; }
};

}  // namespace trailgate
