#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.h"

namespace trailgate {

// Matches a callable that throws an Error with this code, whose full text contains `text`.
inline auto FailsWith(ErrorCode code, const std::string& text = "") {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property("Code", &Error::Code, code),
                     testing::Property("what", &Error::what, testing::HasSubstr(text))));
}

}  // namespace trailgate
