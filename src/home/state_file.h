#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

// A JSON object with two more members: "version", and "checksum", which is the XXH3 of the compact
// text of all the others, sorted by name.
namespace trailgate {

void WriteStateFile(const std::filesystem::path& path, nlohmann::json state);

// Throws kDamaged, with `remedy`, for a torn or altered file, and kNotSupported for a newer one.
[[nodiscard]] nlohmann::json ReadStateFile(const std::filesystem::path& path,
                                           std::string_view remedy);

}  // namespace trailgate
