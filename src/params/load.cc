#include "params/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "params/ddl_statements.h"
#include "params/draft.h"
#include "params/exception_maps.h"
#include "params/file_reader.h"
#include "params/load_statements.h"

namespace trailgate {
namespace {

constexpr std::string_view kGlobalsName = "GLOBALS";

void ThrowFirstProblem(const Draft& draft) {
  if (!draft.errors.empty() || !draft.unbuilt.empty()) {
    throw Error(draft.errors.empty() ? draft.unbuilt.front() : draft.errors.front());
  }
}

GlobalSettings ReadGlobals(Draft& draft) {
  if (PathExists(kGlobalsName)) {
    ReadParameterFile(kGlobalsName, draft);
  }
  GlobalSettings globals = draft.globals;
  globals.exclude_wildcard_objects_only = draft.group.exclusions.spare_named_tables;
  globals.double_quotes = draft.group.double_quotes;
  globals.match_names_exactly = draft.group.match_names_exactly;
  globals.notes = draft.group.notes;
  return globals;
}

void Inherit(const GlobalSettings& globals, Draft& draft) {
  draft.group.exclusions.spare_named_tables = globals.exclude_wildcard_objects_only;
  draft.group.double_quotes = globals.double_quotes;
  draft.group.match_names_exactly = globals.match_names_exactly;
  draft.group.notes = globals.notes;
}

// A pump may do without one, and only ADD EXTRACT says whether an Extract is a pump.
void ReportNoDatabase(const Error& error, Draft& draft) {
  GroupSettings& group = draft.group;
  const bool runs_sql =
      !group.statements.empty() ||
      std::ranges::any_of(group.rules, [](const TableRule& rule) { return !rule.lookups.empty(); });
  if (draft.kinds != kExtractFile || draft.login.database || runs_sql || group.load.task) {
    draft.ReportLacking(error);
    return;
  }
  group.no_database = error;
  if (draft.offline && !draft.SawAny({"PASSTHRU"})) {
    draft.Note(
        fmt::format("{}; before it runs here, unless as a pump, {}", error.Cause(), error.Remedy()),
        error.Where());
  }
}

void ChooseDatabase(const GlobalSettings& globals, const Location& where, Draft& draft) {
  if (draft.login.unbuilt || draft.SawAny({"CUSEREXIT"})) {
    return;
  }
  const bool is_target = draft.kinds == kReplicatFile;
  if (draft.kinds != kDefgenFile && draft.SawAny({is_target ? "SOURCEDB" : "TARGETDB"})) {
    throw Error(ErrorCode::kNotSupported,
                is_target ? "SOURCEDB is not supported in a Replicat"
                          : "TARGETDB is not supported in an Extract",
                is_target ? "write TARGETDB" : "write SOURCEDB",
                draft.login.database ? draft.login.database->where : where);
  }
  const std::optional<DatabaseAddress> database = ResolveLogin(
      draft.login, draft.variables, is_target ? globals.target_database : globals.source_database);
  if (database) {
    draft.group.database = *database;
    return;
  }
  ReportNoDatabase({ErrorCode::kInvalidInput, "this file names no database",
                    fmt::format("add {} postgresql://user@host:port/database to it or to GLOBALS",
                                is_target ? "TARGETDB" : "SOURCEDB"),
                    where},
                   draft);
}

void RequireOutput(const Location& where, Draft& draft) {
  const GroupSettings& group = draft.group;
  if (draft.SawAny({"CUSEREXIT", "SEQUENCE"})) {
    return;
  }
  if (draft.unused_encryption) {
    draft.Report({ErrorCode::kInvalidInput, "this ENCRYPTTRAIL would encrypt no trail",
                  "move it above the EXTTRAIL or RMTTRAIL that it is for",
                  *draft.unused_encryption});
  }
  if (!draft.SawAny({"EXTTRAIL", "RMTTRAIL", "EXTFILE", "RMTFILE", "RMTTASK"})) {
    draft.Report(group.load.task
                     ? Error(ErrorCode::kInvalidInput,
                             "this load has no EXTFILE, RMTFILE or RMTTASK",
                             "name the file that it writes: EXTFILE ./dirdat/ld, PURGE", where)
                     : Error{ErrorCode::kInvalidInput, "this Extract has no EXTTRAIL",
                             "name the trail that it writes: EXTTRAIL ./dirdat/aa", where});
  }
  for (std::size_t i = 0; i < group.trails.size() && !group.rules.empty(); ++i) {
    if (std::ranges::find(group.rules, i, &TableRule::trail) == group.rules.end()) {
      draft.Report({ErrorCode::kInvalidInput, "no TABLE writes to this trail",
                    "put its TABLE statements below it, or remove it", group.trails[i].where});
    }
  }
}

void RequireParts(const Location& where, Draft& draft) {
  if (draft.kinds == kExtractFile) {
    RequireOutput(where, draft);
  } else if (draft.kinds == kReplicatFile) {
    SettleReplicatInput(draft);
  }
  if (draft.kinds == kDefgenFile && !draft.SawAny({"DEFSFILE"})) {
    draft.Report({ErrorCode::kInvalidInput, "this file has no DEFSFILE",
                  "name the file to write: DEFSFILE ./dirdef/source.def", where});
  }
  if (draft.SawAny({"TABLE", "MAP", "SEQUENCE", "DDL"})) {
    return;
  }
  if (draft.kinds == kReplicatFile) {
    draft.Report({ErrorCode::kInvalidInput, "this Replicat has no MAP",
                  "name what to apply: MAP schema.*, TARGET schema.*;", where});
  } else {
    draft.Report({ErrorCode::kInvalidInput, "this file has no TABLE",
                  "name the tables: TABLE schema.*;", where});
  }
}

// What can only be told at the end of a group's or DEFGEN's file.
void Complete(const std::filesystem::path& file, const GlobalSettings& globals, Draft& draft) {
  const Location where = draft.group.name.empty() ? Location{file, 1, 1} : draft.group.name_where;
  // What seems to be missing is probably in a statement that could not be read.
  if (!draft.errors.empty() && !draft.login.database) {
    return;
  }
  if (draft.errors.empty()) {
    if (draft.kinds != kDefgenFile && draft.group.name.empty() &&
        !draft.SawAny({"SOURCEISTABLE", "SOURCEISFILE", "SPECIALRUN"})) {
      draft.Report({ErrorCode::kInvalidInput, "this file does not name its group",
                    "begin it with EXTRACT name or REPLICAT name", where});
      return;
    }
    RequireParts(where, draft);
    AttachExceptionMaps(draft);
    CompleteDdl(draft);
  }
  try {
    ChooseDatabase(globals, where, draft);
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kNotFound) {
      ReportNoDatabase(error, draft);
    } else {
      draft.Report(error);
    }
  }
}

void CompleteOrThrow(const std::filesystem::path& file, const GlobalSettings& globals,
                     Draft& draft) {
  ThrowFirstProblem(draft);
  Complete(file, globals, draft);
  ThrowFirstProblem(draft);
}

void Load(const std::filesystem::path& file, const GlobalSettings& globals, Draft& draft) {
  Inherit(globals, draft);
  ReadParameterFile(file, draft);
  CompleteOrThrow(file, globals, draft);
}

Scope KindsByName(const std::filesystem::path& file) {
  if (EqualsIgnoreCase(file.filename().native(), kGlobalsName)) {
    return kGlobalsFile;
  }
  return EqualsIgnoreCase(file.filename().native(), "mgr.prm") ? kManagerFile : kAnyFile;
}

// A file to be included has a login, rules or macros. One with all that a group needs is a group's.
bool IsMeantToRun(const Draft& draft) {
  const bool has_connection =
      draft.SawAny({"SOURCEDB", "TARGETDB", "USERID", "USERIDALIAS", "EXTTRAIL", "RMTTRAIL"});
  return draft.SawAny({"EXTRACT", "REPLICAT", "SOURCEISTABLE", "SPECIALRUN", "DEFSFILE"}) ||
         (has_connection && draft.SawAny({"TABLE", "MAP"}));
}

void Collect(const Draft& draft, FileFindings& findings) {
  findings.errors.insert(findings.errors.end(), draft.errors.begin(), draft.errors.end());
  findings.unbuilt.insert(findings.unbuilt.end(), draft.unbuilt.begin(), draft.unbuilt.end());
  findings.notes = draft.group.notes;
}

}  // namespace

GlobalSettings LoadGlobals() {
  Draft draft{.kinds = kGlobalsFile};
  GlobalSettings globals = ReadGlobals(draft);
  ThrowFirstProblem(draft);
  return globals;
}

GroupSettings LoadGroupSettings(const std::filesystem::path& file, const GlobalSettings& globals) {
  Draft draft{.kinds = kGroupFiles};
  Load(file, globals, draft);
  return std::move(draft.group);
}

GroupSettings ParseGroupSettings(std::string_view text, const std::filesystem::path& file,
                                 const GlobalSettings& globals) {
  Draft draft{.kinds = kGroupFiles};
  Inherit(globals, draft);
  ReadParameterText(file, text, draft);
  CompleteOrThrow(file, globals, draft);
  return std::move(draft.group);
}

DefgenSettings LoadDefgenSettings(const std::filesystem::path& file,
                                  const GlobalSettings& globals) {
  Draft draft{.kinds = kDefgenFile};
  Load(file, globals, draft);
  DefgenSettings settings = std::move(draft.defgen);
  settings.database = draft.group.database;
  settings.environment = draft.group.environment;
  settings.tables = SelectionOf(draft.group);
  settings.notes = draft.group.notes;
  return settings;
}

ManagerSettings LoadManagerSettings(const std::filesystem::path& file) {
  Draft draft{.kinds = kManagerFile};
  if (PathExists(file)) {
    ReadParameterFile(file, draft);
  }
  ThrowFirstProblem(draft);
  ManagerSettings settings = std::move(draft.manager);
  settings.access_rules.reserve(draft.access_rules.size());
  for (const auto& [priority, rule] : draft.access_rules) {
    settings.access_rules.push_back(rule);
  }
  settings.environment = std::move(draft.group.environment);
  settings.listing = std::move(draft.group.listing);
  settings.notes = std::move(draft.group.notes);
  return settings;
}

FileFindings InspectParameterFile(const std::filesystem::path& file, bool offline) {
  FileFindings findings;
  Draft draft{.kinds = KindsByName(file), .offline = offline};
  const bool is_known = draft.kinds != kAnyFile;
  GlobalSettings globals;
  if (!is_known) {
    Draft of_globals{.kinds = kGlobalsFile, .offline = offline};
    globals = ReadGlobals(of_globals);
    Collect(of_globals, findings);
    Inherit(globals, draft);
  }

  ReadParameterFile(file, draft);
  const bool is_empty = draft.seen.empty() && draft.macros.Empty();
  if (!is_known && (IsMeantToRun(draft) || is_empty)) {
    Complete(file, globals, draft);
  } else if (draft.kinds != kGlobalsFile && draft.kinds != kManagerFile && draft.errors.empty()) {
    draft.Note("it names no group, so it was checked as a file for INCLUDE or OBEY", {file});
  }
  Collect(draft, findings);
  if (findings.errors.empty() && findings.unbuilt.empty() &&
      (!draft.group.name.empty() || draft.group.load.task)) {
    findings.group = std::move(draft.group);
  }
  return findings;
}

}  // namespace trailgate
