#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "params/ddl_settings.h"
#include "params/login.h"
#include "params/manager_settings.h"
#include "params/parameter.h"
#include "params/settings.h"
#include "syntax/macros.h"
#include "syntax/variables.h"

namespace trailgate {

// A MAP with EXCEPTIONSONLY, until the end of the file shows which others it serves.
struct ExceptionStatement {
  std::shared_ptr<const TableRule> map;
  std::size_t rules_above = 0;
};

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
  ManagerSettings manager;
  // By priority.
  std::multimap<std::uint64_t, AccessRule> access_rules;

  Variables variables;
  Macros macros;
  bool listing = true;
  // The files that are being read, outermost first.
  std::vector<std::filesystem::path> open_files;
  // The names of the parameters that have been met.
  std::set<std::string_view> seen;
  Login login;
  Toggles toggles;
  // The REPERROR rules that are in force, the latest first.
  std::vector<ErrorRule> error_rules;
  std::vector<ExceptionStatement> exception_statements;
  // Becomes the group's at the end of the file.
  DdlSettings ddl;
  // The trail that the next TABLE belongs to.
  std::size_t trail = 0;
  // By remote home, which is empty for this one, and path.
  std::map<std::pair<std::string, std::string>, std::size_t> trail_numbers;
  // For the next trail.
  std::optional<RemoteHost> remote_host;
  std::optional<std::string> encryption_key;
  // An ENCRYPTTRAIL that no trail has followed yet.
  std::optional<Location> unused_encryption;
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
