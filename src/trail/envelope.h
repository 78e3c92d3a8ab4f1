#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

// What a trail file and a head file start with: magic, format version, size, body and checksum.
// This layout is the same in every version, so that a newer file is not taken for a damaged one.
namespace trailgate::trail {

// The bytes of an envelope besides its body.
inline constexpr std::size_t kEnvelopeBytes = 24;

// `magic` has eight bytes.
[[nodiscard]] std::string Seal(std::string_view magic, std::string_view body);

// The body; empty if the envelope is torn or damaged. Throws kNotSupported for another version.
[[nodiscard]] std::optional<std::string> ReadSealed(const File& file, std::string_view magic);

}  // namespace trailgate::trail
