#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// ENCKEYS: lines of `name 0xHEX` or `name "text"`. No error repeats any part of a line.
namespace trailgate {

inline constexpr std::string_view kKeysFile = "ENCKEYS";

struct NamedKey {
  std::string name;
  std::string secret;
  Location where;
};

// None if there is no file.
[[nodiscard]] std::vector<NamedKey> ReadNamedKeys();

// In any letter case. Throws if two different keys have the name.
[[nodiscard]] std::optional<NamedKey> FindNamedKey(std::string_view name);

// Keeps the rest of the file as it is. The caller holds LockSecrets().
void AppendNamedKey(std::string_view name, std::string_view secret);

}  // namespace trailgate
