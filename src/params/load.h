#pragma once

#include <filesystem>

#include "params/settings.h"

// Relative paths start at the current folder, which is the home. A mistake in a file is thrown as
// an Error with its place, cause and remedy.
namespace trailgate {

// Reads GLOBALS; gives the defaults if there is none.
[[nodiscard]] GlobalSettings LoadGlobals();

// Changes no environment variable, though SETENV counts for the lines below it.
[[nodiscard]] GroupSettings LoadGroupSettings(const std::filesystem::path& file,
                                              const GlobalSettings& globals);

[[nodiscard]] DefgenSettings LoadDefgenSettings(const std::filesystem::path& file,
                                                const GlobalSettings& globals);

}  // namespace trailgate
