#include "connectors/postgres/transaction.h"

#include <fmt/core.h>

#include <stdexcept>

namespace trailgate::postgres {
namespace {

// Rows are found by key, whatever the statistics say. A plan made while a table was empty would
// otherwise go on scanning it as it grows. A NULL gives a setting its default.
std::string SettingsSql(int version, Transaction::Settings settings, bool until_commit) {
  std::string sql;
  const auto add = [&](std::string_view name, std::string_view for_writer) {
    sql += fmt::format("{} pg_catalog.set_config('{}', {}, {})", sql.empty() ? "SELECT" : ",", name,
                       settings == Transaction::Settings::kWriter ? Literal(for_writer) : "NULL",
                       until_commit);
  };
  add("enable_seqscan", "off");
  add("enable_hashjoin", "off");
  add("enable_mergejoin", "off");
  add("max_parallel_workers_per_gather", "0");
  add("row_security", "off");
  if (version >= 120000) {
    add("plan_cache_mode", "force_generic_plan");
  }
  return sql;
}

}  // namespace

Transaction::Transaction(Connection& connection) : connection_(connection), pipeline_(connection) {
  connection_.Execute(SettingsSql(connection_.Version(), Settings::kWriter, false));
}

void Transaction::Enter(bool guarded, Settings settings) {
  ForgetEnded();
  if (!connection_.InTransaction()) {
    pipeline_.Send("BEGIN", 0);
    // The source may have relied on a deferred check, and all hold again at its commits.
    pipeline_.Send("SET CONSTRAINTS ALL DEFERRED", 0);
  }
  if (guard_ == Guard::kUndone) {
    pipeline_.Send("ROLLBACK TO trailgate", 0);
    guard_ = Guard::kNothing;
  }
  const bool reusable =
      guarded && guard_ == Guard::kNothing && settings == settings_ && !marks_.IsDue();
  if (guard_ != Guard::kNone && !reusable) {
    pipeline_.Send("RELEASE trailgate", 0);
  }
  if (settings != settings_) {
    pipeline_.Send(SettingsSql(connection_.Version(), settings, true), 0);
    settings_ = settings;
  }
  marks_.Send(pipeline_);
  if (guarded && !reusable) {
    pipeline_.Send("SAVEPOINT trailgate", 0);
  }
  guard_ = guarded ? Guard::kNothing : Guard::kNone;
}

void Transaction::Keep() {
  has_writes_ = true;
  guard_ = guard_ == Guard::kNone ? Guard::kNone : Guard::kKept;
}

void Transaction::Undo() {
  guard_ = guard_ == Guard::kNone ? Guard::kNone : Guard::kUndone;
}

Connection& Transaction::Settled() {
  ForgetEnded();
  if (guard_ == Guard::kUndone) {
    connection_.Execute("ROLLBACK TO trailgate");
  }
  // The caller may write.
  guard_ = guard_ == Guard::kNone ? Guard::kNone : Guard::kKept;
  return connection_;
}

Result Transaction::RunAlone(const std::string& sql) {
  ForgetEnded();
  if (has_writes_) {
    throw std::logic_error("a standalone statement was run inside a transaction");
  }
  Rollback();
  connection_.Execute(SettingsSql(connection_.Version(), Settings::kUser, false));
  Result result = connection_.RunUserStatement(sql);
  connection_.Execute(SettingsSql(connection_.Version(), Settings::kWriter, false));
  return result;
}

void Transaction::Rollback() {
  if (connection_.InTransaction()) {
    connection_.Execute("ROLLBACK");
  }
}

void Transaction::ForgetEnded() {
  if (!connection_.InTransaction()) {
    guard_ = Guard::kNone;
    settings_ = Settings::kWriter;
    marks_.NoteTransactionEnd();
    has_writes_ = false;
  }
}

}  // namespace trailgate::postgres
