#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "db/address.h"
#include "model/pattern.h"

// Values that several subcommands take. Both throw kInvalidInput.
namespace trailgate {

// `role` is for the error, which never repeats the word.
[[nodiscard]] DatabaseAddress ParseDatabaseUrl(const std::string& word, std::string_view role);

// As in a parameter file, with commas between them.
void AddPatterns(const std::string& option, const std::string& text,
                 std::vector<TablePattern>& patterns);

}  // namespace trailgate
