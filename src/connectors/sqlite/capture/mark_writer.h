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

  // Just before Enter(), on a connection with stand-in triggers. If triggers lacked a column of
  // the rows that follow, an Extract would send its values later, and as the file's own.
  void CatchUpWithSchema();

  // Within a transaction, before its writes and outside any savepoint.
  void Enter();

  // An Extract sends a table again after some changes to it, and as the file's own. So a writer
  // that alters or makes a table renews its triggers itself, under the mark, unless they had been
  // unsound already and rows of the application's may be owed.
  [[nodiscard]] bool HasSoundTriggers(const std::string& table) const;
  void RenewTriggers(const std::string& table) const;

  // Just before the commit.
  void Leave();

  void NoteRollback();

 private:
  const Database& database_;
  std::string mark_;
  // The mark in force in the open transaction.
  std::string written_;
  // As of this version of the schema.
  bool has_log_ = false;
  std::int64_t checked_at_ = -1;
  std::int64_t surveyed_at_ = -1;
  bool has_renewed_ = false;
};

[[nodiscard]] DatabaseFacts FactsWithSite(const Database& database);

}  // namespace trailgate::sqlite
