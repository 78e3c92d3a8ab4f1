#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "params/settings.h"

// Relative paths start at the current folder, which is the home. A mistake in a file is thrown as
// an Error with its place, cause and remedy.
namespace trailgate {

// Reads GLOBALS; gives the defaults if there is none.
[[nodiscard]] GlobalSettings LoadGlobals();

// Changes no environment variable, though SETENV counts for the lines below it.
[[nodiscard]] GroupSettings LoadGroupSettings(const std::filesystem::path& file,
                                              const GlobalSettings& globals);

// The same for a file that has not been written yet, and would hold `text`.
[[nodiscard]] GroupSettings ParseGroupSettings(std::string_view text,
                                               const std::filesystem::path& file,
                                               const GlobalSettings& globals);

[[nodiscard]] DefgenSettings LoadDefgenSettings(const std::filesystem::path& file,
                                                const GlobalSettings& globals);

// All that one pass over a file, with GLOBALS, shows.
struct FileFindings {
  std::vector<Error> errors;
  // Well formed, but the process would refuse to start.
  std::vector<Error> unbuilt;
  std::vector<std::string> notes;
  // Set if it is an Extract's or a Replicat's file, and has neither of the first two.
  std::optional<GroupSettings> group;
};

// Takes any kind of parameter file, and returns its mistakes. If `offline`, a variable, data source
// or definitions file that this machine lacks is only noted, and `group` may be without it.
[[nodiscard]] FileFindings InspectParameterFile(const std::filesystem::path& file, bool offline);

}  // namespace trailgate
