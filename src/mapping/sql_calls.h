#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/log.h"
#include "db/sql_session.h"
#include "expr/context.h"
#include "mapping/change_failure.h"
#include "params/reactions.h"

namespace trailgate {

// The SQLEXEC calls of one connection. Each is prepared once, however many tables it serves.
class SqlCalls {
 public:
  // `session` is asked for only if a statement has a call.
  SqlCalls(std::function<SqlSession&()> session, Log& log);

  [[nodiscard]] PreparedCall& Prepare(const Lookup& lookup,
                                      std::vector<SqlCall::Parameter> parameters);

  // Fills `results`, with their text in `storage`: from the database, or from an earlier run if
  // EXEC says so. With `guarded`, a target's transaction outlives a failure.
  struct Run {
    const Lookup& lookup;
    PreparedCall& call;
    std::span<const Value> parameters;
    bool guarded = false;
  };
  [[nodiscard]] std::optional<ChangeFailure> Execute(const Run& run, const ChangeContext& change,
                                                     std::span<Value> results, Storage& storage);

  // Failures under ERROR REPORT, which the caller owes to the discard file.
  void Report(const ChangeFailure& failure) { reported_.push_back(failure); }
  [[nodiscard]] bool HasReports() const { return !reported_.empty(); }
  [[nodiscard]] std::vector<ChangeFailure> TakeReports() { return std::exchange(reported_, {}); }

  // Calls that were made for transactions after `committed` have been rolled back.
  void ForgetAfter(Csn committed);

 private:
  struct Remembered {
    Csn csn = 0;
    std::uint64_t ordinal = 0;
    std::vector<Value> results;
    Storage storage;
  };

  [[nodiscard]] std::optional<ChangeFailure> Call(const Run& run, std::span<Value> results,
                                                  Storage& storage);

  std::function<SqlSession&()> session_;
  Log& log_;
  std::map<std::tuple<std::string, bool, std::vector<SqlCall::Parameter>>,
           std::unique_ptr<PreparedCall>>
      prepared_;
  // Under EXEC SOURCEROW, statements share a call that has the same ID, one for each image.
  std::map<std::tuple<const PreparedCall*, std::string, const Lookup*, bool>, Remembered>
      remembered_;
  std::vector<ChangeFailure> reported_;
};

}  // namespace trailgate
