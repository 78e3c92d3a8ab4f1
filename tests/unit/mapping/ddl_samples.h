#pragma once

#include <string>

#include "params/load.h"

namespace trailgate {

inline GroupSettings ExtractWith(const std::string& lines) {
  return ParseGroupSettings("EXTRACT e\nSOURCEDB sqlite:a\nEXTTRAIL aa\n" + lines, "e.prm", {});
}

inline GroupSettings ReplicatWith(const std::string& lines) {
  return ParseGroupSettings("REPLICAT r\nTARGETDB sqlite:a\nMAP s.*, TARGET s.*;\n" + lines,
                            "r.prm", {});
}

}  // namespace trailgate
