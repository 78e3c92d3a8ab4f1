#include "base/random_id.h"

#include <fmt/core.h>

#include <random>

namespace trailgate {

std::string RandomId() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}", entropy(), entropy());
}

}  // namespace trailgate
