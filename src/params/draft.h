#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "params/login.h"
#include "params/parameter.h"
#include "params/settings.h"
#include "syntax/macros.h"
#include "syntax/variables.h"

namespace trailgate {

// What the statements of one file, and of those that it includes, have said so far.
struct Draft {
  // What the file may still be. Each parameter narrows it.
  Scope kinds = kAnyFile;
  // The file may be meant for another machine, so what this one lacks is only noted.
  bool offline = false;

  // Every kind of file leaves here what it shares with a group's.
  GroupSettings group;
  GlobalSettings globals;
  DefgenSettings defgen;

  Variables variables;
  Macros macros;
  bool listing = true;
  // The files that are being read, outermost first.
  std::vector<std::filesystem::path> open_files;
  // The names of the parameters that have been met.
  std::set<std::string_view> seen;
  Login login;
  Toggles toggles;
  // The EXTTRAIL that the next TABLE belongs to.
  std::size_t trail = 0;
  std::map<std::string, std::size_t> trail_numbers;
  // Those that have been read, and whether for SOURCEDEFS.
  std::set<std::pair<bool, std::filesystem::path>> definition_files;

  // Mistakes, and what is well formed but not built; each in file order.
  std::vector<Error> errors;
  std::vector<Error> unbuilt;

  // Files it under one of the two, by its code.
  void Report(const Error& error);

  // For a data source or a file that may exist elsewhere: a note if offline, else like Report().
  void ReportLacking(const Error& error);

  void Note(std::string_view text, const Location& where);
  void NoteNoEffect(std::string_view what, std::string_view reason, const Location& where);

  [[nodiscard]] bool SawAny(std::initializer_list<std::string_view> parameters) const;
};

}  // namespace trailgate
