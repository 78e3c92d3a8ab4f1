#pragma once

#include <string>

#include "connectors/sqlite/capture/change_log.h"

namespace trailgate::sqlite {

// Puts a writer's marks into the change log, if there is one. That log shows no commits, so a mark
// holds up to the next, and each transaction must end with an empty one.
class MarkWriter {
 public:
  explicit MarkWriter(const Database& database) : database_(database) {}

  void Use(const std::string& mark);

  // Within a transaction, before its writes and outside any savepoint.
  void Enter();

  // Just before the commit.
  void Leave();

  void NoteRollback() { written_.clear(); }

 private:
  const Database& database_;
  std::string mark_;
  // The mark in force in the open transaction.
  std::string written_;
  // As of this version of the schema.
  bool has_log_ = false;
  std::int64_t checked_at_ = -1;
};

[[nodiscard]] DatabaseFacts FactsWithSite(const Database& database);

}  // namespace trailgate::sqlite
