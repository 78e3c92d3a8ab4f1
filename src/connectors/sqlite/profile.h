#pragma once

#include <filesystem>
#include <optional>

#include "db/address.h"
#include "db/database_profile.h"

namespace trailgate::sqlite {

[[nodiscard]] DatabaseProfile ReadProfile(const DatabaseAddress& address);
[[nodiscard]] std::optional<std::filesystem::path> FileOf(const DatabaseAddress& address);

}  // namespace trailgate::sqlite
