#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "base/error.h"

namespace trailgate {

// Why one change could not be applied, in the terms that REPERROR asks about.
struct FailureCode {
  enum class Stage : std::uint8_t { kDatabase, kMapping };

  // Oracle's numbers, which parameter files use for every engine.
  static constexpr std::int64_t kDuplicate = 1;
  static constexpr std::int64_t kRowMissing = 1403;

  Stage stage = Stage::kMapping;
  // The standard's "data exception", unless something closer is known. Empty for RAISEERROR.
  std::string sql_state = "22000";
  // One of the above, RAISEERROR's number, or 0.
  std::int64_t number = 0;
};

// An error that is about one change alone, so that REPERROR may settle it.
class ChangeFailure : public Error {
 public:
  explicit ChangeFailure(const Error& error, FailureCode code = {})
      : Error(error), code_(std::move(code)) {}

  [[nodiscard]] const FailureCode& Why() const { return code_; }

 private:
  FailureCode code_;
};

}  // namespace trailgate
