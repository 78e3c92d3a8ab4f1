#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

// What a trail file and a head file start with: magic, format version, size, body and checksum.
// This layout is the same in every version, so that a newer file is not taken for a damaged one.
namespace trailgate::trail {

// `magic` has eight bytes.
[[nodiscard]] std::string MakeEnvelope(std::string_view magic, std::string_view body);

// The bytes at the start of the file that claim to be an envelope.
[[nodiscard]] std::string ReadEnvelope(const File& file);

// Empty if the envelope is torn or damaged. Throws kNotSupported for another version.
[[nodiscard]] std::optional<std::string_view> BodyOf(std::string_view envelope,
                                                     std::string_view magic);

}  // namespace trailgate::trail
