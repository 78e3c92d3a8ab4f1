#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/schema.h"

// Table definitions in the layout of GoldenGate's DEFGEN.
namespace trailgate {

using Definitions = std::vector<std::shared_ptr<const TableSchema>>;

inline constexpr std::size_t kMostDefinitionsBytes = std::size_t{256} << 20U;

// Throws an Error placed in the file.
[[nodiscard]] Definitions ReadDefinitions(const std::filesystem::path& file);

[[nodiscard]] std::string FormatDefinitions(
    std::span<const std::shared_ptr<const TableSchema>> tables);

}  // namespace trailgate
