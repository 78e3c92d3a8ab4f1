#pragma once

#include <set>
#include <string>
#include <string_view>

#include "connectors/mysql/ddl/outline.h"

namespace trailgate::mysql::ddl {

// What `outline` now has, or lacks, under these names.
[[nodiscard]] std::string EncodeParts(const Outline& outline, const std::set<TableName>& names);
[[nodiscard]] std::string EncodeWhole(const Outline& outline);

// Takes either over into `outline`. Throws kDamaged.
void DecodeInto(Outline& outline, std::string_view encoded);

}  // namespace trailgate::mysql::ddl
