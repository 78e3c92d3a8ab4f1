#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace trailgate {

// A command that failed may have its password anywhere, so this masks all from the first place
// where one could be.
[[nodiscard]] std::string MaskFailedCommand(std::string_view text);

// The file's own text, mistakes included, with its secrets masked.
[[nodiscard]] std::string ReadMaskedParameters(const std::filesystem::path& file);

}  // namespace trailgate
