#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace trailgate::postgres {

using Setting = std::pair<std::string_view, std::string_view>;

// A role or a database may set any of these, and so change how values read.
inline constexpr auto kValueSettings = std::to_array<Setting>({
    {"standard_conforming_strings", "on"},
    {"DateStyle", "ISO, YMD"},
    {"IntervalStyle", "postgres"},
    {"TimeZone", "UTC"},
    {"extra_float_digits", "3"},
    {"bytea_output", "hex"},
    {"lc_monetary", "C"},
    {"xmloption", "content"},
    {"array_nulls", "on"},
    {"quote_all_identifiers", "off"},
});

}  // namespace trailgate::postgres
