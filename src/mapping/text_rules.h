#pragma once

#include <span>
#include <vector>

#include "mapping/pairing.h"

namespace trailgate {

// TRIMSPACES, TRIMVARSPACES, SPACESTONULL and REPLACEBADCHAR, applied to a source's text before
// anything else sees it.
class TextRules {
 public:
  TextRules(const RuleScope& scope, const Pairing& pairing);

  // Returns `image` itself, or a cleaned copy in `scratch`.
  [[nodiscard]] std::span<const Value> Apply(std::span<const Value> image,
                                             std::vector<Value>& scratch, Storage& storage) const;

  // Also for text that a mapping makes from bytes. `column` is for the error.
  [[nodiscard]] Value WithoutBadCharacters(std::string_view text, std::string_view column,
                                           Storage& storage) const;

 private:
  struct TextColumn {
    std::size_t index = 0;
    bool trim = false;
  };

  const RuleScope& scope_;
  std::vector<TextColumn> columns_;
};

}  // namespace trailgate
