#pragma once

#include <memory>

#include "copy/left_out_columns.h"
#include "mapping/capture_rules.h"
#include "mapping/change_tracker.h"

namespace trailgate {

// An Extract's or a pump's TABLE statements, with all that they need to run.
class CaptureMapping {
 public:
  // `settings` and `log` must outlive it.
  CaptureMapping(const GroupSettings& settings, DatabaseFacts database, Log& log);

  [[nodiscard]] ChangeTracker& Tracker() { return tracker_; }
  [[nodiscard]] SqlCalls& Calls() { return calls_; }
  [[nodiscard]] CaptureRules& Rules() { return rules_; }
  [[nodiscard]] LeftOutColumns& LeftOut() { return left_out_; }

  // For SQLEXEC. It connects when it is first asked for.
  [[nodiscard]] SqlSession& Session();

  // Throws if the source logs less of this table than a statement needs.
  void RequireLogging(const TableSchema& table);

  // A table that has come since the start may lack its users too. Its changes are in the log by
  // then, so nothing would be gained by stopping, unless EXCLUDEUSER needs them.
  void NoteUnknownUsers(const TableSchema& table);

 private:
  void RequireUsersToExclude(const TableSchema& table);

  const GroupSettings& settings_;
  Log& log_;
  std::unique_ptr<SqlSession> session_;
  ChangeTracker tracker_;
  SqlCalls calls_;
  CaptureRules rules_;
  LeftOutColumns left_out_;
};

}  // namespace trailgate
