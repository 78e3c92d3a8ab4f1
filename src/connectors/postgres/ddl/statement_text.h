#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/result.h"

namespace trailgate::postgres {

// The statements that may have been the one to fire an event trigger. PostgreSQL gives only the
// client's whole text, or the innermost of a function's.
class StatementText {
 public:
  // From a SchemaEvent's facts.
  explicit StatementText(const ResultRow& facts);

  // With its comments. Empty if there is any doubt.
  [[nodiscard]] std::optional<std::string> Statement() const;

  // Whether a column may have been retyped USING more than a cast to its new type.
  [[nodiscard]] bool MayComputeColumns() const;

 private:
  struct Candidate {
    std::string text;
    // In upper case, unless they are in quotes.
    std::vector<std::string> tokens;
  };

  // Empty if `batch` cannot be read for sure.
  [[nodiscard]] static std::vector<Candidate> Split(const std::string& batch);

  std::vector<Candidate> candidates_;
};

}  // namespace trailgate::postgres
