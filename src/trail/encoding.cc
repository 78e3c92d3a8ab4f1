#include "trail/encoding.h"

#include <fmt/core.h>

namespace trailgate::trail {

Error UnknownFeature(std::string_view what, std::uint64_t number) {
  return {ErrorCode::kNotSupported, fmt::format("{} {} is unknown to this release", what, number),
          "use the release of Trailgate that wrote the trail, or a later one"};
}

void ThrowMalformed() {
  throw Error(ErrorCode::kDamaged, "a record is malformed, though its checksum is right",
              "keep the file, and report this as a fault of the program that wrote it");
}

}  // namespace trailgate::trail
