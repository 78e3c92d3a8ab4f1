#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/collation.h"

namespace trailgate {

// In order of how far apart two keys are.
enum class Likeness : std::uint8_t { kSame, kUnsure, kDifferent };

// Compares texts as a source's collation does.
class KeyFolding {
 public:
  explicit KeyFolding(Collation collation);

  // Texts are equal only if their bytes are.
  [[nodiscard]] bool IsExact() const;

  // Texts that are equal, or may be, have the same outline.
  [[nodiscard]] std::string Outline(std::string_view text) const;

  [[nodiscard]] Likeness Compare(std::string_view left, std::string_view right) const;

 private:
  struct Run {
    char32_t first = 0;
    char32_t last = 0;
    std::string_view text;
  };

  [[nodiscard]] std::string Fold(std::string_view text) const;
  [[nodiscard]] std::string_view Unpadded(std::string_view text) const;

  Collation collation_;
  std::vector<Run> runs_;
};

}  // namespace trailgate
