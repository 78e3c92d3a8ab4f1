#pragma once

#include <string>
#include <string_view>

#include "model/ddl.h"

namespace trailgate::trail {

[[nodiscard]] std::string EncodeDdl(const Ddl& ddl);
[[nodiscard]] Ddl DecodeDdl(std::string_view encoded);

}  // namespace trailgate::trail
