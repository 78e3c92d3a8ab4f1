#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "home/status.h"

// A Status as bytes, with a checksum. It is in this host's byte order: a status never travels, and
// an unreadable one loses nothing.
namespace trailgate {

inline constexpr std::size_t kStatusRecordBytes = 2048;

// Cuts a long detail or history short, and leaves out `dismissed`.
[[nodiscard]] std::string EncodeStatus(const Status& status);

// Empty if the bytes are torn, or of another layout.
[[nodiscard]] std::optional<Status> DecodeStatus(std::string_view bytes);

}  // namespace trailgate
