#pragma once

#include <string_view>

namespace trailgate {

// Where a component tells the operator what it did or noticed. Never give it a secret.
class Log {
 public:
  virtual ~Log() = default;

  virtual void Info(std::string_view message) = 0;
  virtual void Warning(std::string_view message) = 0;
};

}  // namespace trailgate
