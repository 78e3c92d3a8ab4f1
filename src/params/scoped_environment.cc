#include "params/scoped_environment.h"

#include <cstdlib>
#include <ranges>

#include "syntax/variables.h"

namespace trailgate {

ScopedEnvironment::ScopedEnvironment(
    const std::vector<std::pair<std::string, std::string>>& variables) {
  for (const auto& [name, value] : variables) {
    earlier_.emplace_back(name, Variables().Find(name));
    setenv(name.c_str(), value.c_str(), 1);
  }
}

// Backwards, since one variable may have been set twice.
ScopedEnvironment::~ScopedEnvironment() {
  for (const auto& [name, value] : std::views::reverse(earlier_)) {
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
}

}  // namespace trailgate
