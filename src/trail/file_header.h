#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "model/position.h"

namespace trailgate {

// Gives the secret key of that name, or the master key for an empty name; throws if there is none.
// For the home's keys, pass LoadKey from home/keys.h.
using KeyLookup = std::function<std::string(std::string_view name)>;

// What a numbered file of a trail says about itself. It is never encrypted.
struct TrailFileHeader {
  struct Encryption {
    // Empty for the master key.
    std::string key_name;
    std::string salt;
    // Tells a wrong key from an altered file.
    std::string key_check;
  };

  std::string trail_id;
  std::uint32_t sequence = 0;
  std::string writer_id;
  // Without it, a file cut short between two blocks would look complete.
  std::uint64_t previous_file_bytes = 0;
  // Where the source's log stood before the first record.
  SourcePosition source_position;
  std::optional<Encryption> encryption;
};

// The bytes that the file starts with.
[[nodiscard]] std::string EncodeFileHeader(const TrailFileHeader& header);

// Throws kDamaged or kNotSupported, without naming the file.
[[nodiscard]] TrailFileHeader DecodeFileHeader(std::string_view bytes);

}  // namespace trailgate
