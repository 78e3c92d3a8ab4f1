#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "mapping/pairing.h"

namespace trailgate {

// TRIMSPACES, TRIMVARSPACES, SPACESTONULL, REPLACEBADCHAR and REPLACEBADDATE, applied to a source's
// values before anything else sees them.
class TextRules {
 public:
  TextRules(const RuleScope& scope, const Pairing& pairing);

  [[nodiscard]] bool Empty() const { return columns_.empty(); }

  // Returns `image` itself, or a cleaned copy in `scratch`.
  [[nodiscard]] std::span<const Value> Apply(std::span<const Value> image,
                                             std::vector<Value>& scratch, Storage& storage);

  // Also for text that a mapping makes from bytes. `column` is for messages.
  [[nodiscard]] Value WithoutBadCharacters(std::string_view text, std::string_view column,
                                           Storage& storage);

  // How many bad values have been replaced since the last Apply() began.
  [[nodiscard]] std::uint64_t Replacements() const { return replacements_; }

 private:
  struct TextColumn {
    std::size_t index = 0;
    bool trim = false;
    bool is_date = false;
    // So do all the columns that it goes to.
    bool takes_null = false;
  };

  [[nodiscard]] Value CleanText(std::string_view text, const TextColumn& column, Storage& storage);
  [[nodiscard]] Value CleanDate(std::string_view text, const TextColumn& column, Storage& storage);
  void NoteReplacement(std::string_view parameter, std::string_view column, bool warn);

  const RuleScope& scope_;
  std::vector<TextColumn> columns_;
  std::uint64_t replacements_ = 0;
  std::set<std::string> warned_;
};

}  // namespace trailgate
