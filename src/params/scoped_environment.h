#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace trailgate {

// Sets environment variables, and puts back what was there when it ends.
class ScopedEnvironment {
 public:
  explicit ScopedEnvironment(const std::vector<std::pair<std::string, std::string>>& variables);
  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
  ~ScopedEnvironment();

 private:
  std::vector<std::pair<std::string, std::optional<std::string>>> earlier_;
};

}  // namespace trailgate
