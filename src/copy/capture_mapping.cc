#include "copy/capture_mapping.h"

#include <fmt/core.h>

#include <utility>

#include "connectors/open.h"
#include "mapping/logging_check.h"

namespace trailgate {

CaptureMapping::CaptureMapping(const GroupSettings& settings, DatabaseFacts database, Log& log)
    : settings_(settings),
      log_(log),
      tracker_(settings, std::move(database)),
      calls_([this]() -> SqlSession& { return Session(); }, log),
      rules_({settings, tracker_.Process(), calls_, log}),
      left_out_(settings) {}

SqlSession& CaptureMapping::Session() {
  if (session_ == nullptr) {
    session_ = OpenSession(RequireDatabase(settings_));
  }
  return *session_;
}

void CaptureMapping::RequireLogging(const TableSchema& table) {
  RequireUsersToExclude(table);
  for (const CaptureRules::Output& output : rules_.OutputsFor(table)) {
    if (const std::optional<Error> error = output.map.ForeseenError()) {
      throw Error(*error);
    }
  }
}

void CaptureMapping::NoteUnknownUsers(const TableSchema& table) {
  RequireUsersToExclude(table);
  for (const CaptureRules::Output& output : rules_.OutputsFor(table)) {
    if (output.map.Scope().NeedsUser() && !table.logs_user) {
      const Error error = UserNotLogged("USERNAME", table, {});
      log_.Warning(fmt::format("{}, so it is NULL: {}.", error.Cause(), error.Remedy()));
    }
  }
}

void CaptureMapping::RequireUsersToExclude(const TableSchema& table) {
  if (!settings_.excluded_users.empty() && !table.logs_user && !rules_.OutputsFor(table).empty()) {
    throw UserNotLogged("TRANLOGOPTIONS EXCLUDEUSER", table, settings_.name_where);
  }
}

}  // namespace trailgate
