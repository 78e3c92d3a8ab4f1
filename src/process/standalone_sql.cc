#include "process/standalone_sql.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "base/stop.h"
#include "base/text.h"
#include "connectors/open.h"

namespace trailgate {
namespace {

bool SetsUpSession(const StandaloneSql& sql) {
  std::istringstream words(UpperCase(sql.text));
  std::string first;
  std::string second;
  words >> first >> second;
  return first == "SET" || first == "PRAGMA" || first == "ATTACH" ||
         (first == "ALTER" && second == "SESSION");
}

}  // namespace

StandaloneStatements::StandaloneStatements(const GroupSettings& settings, Log& log)
    : settings_(settings), log_(log) {
  statements_.reserve(settings.statements.size());
  for (const StandaloneSql& sql : settings.statements) {
    statements_.push_back(
        {.written = &sql, .due = Deadline(sql.every.value_or(std::chrono::seconds(0)))});
  }
}

void StandaloneStatements::Connected(SqlSession& session) {
  for (Statement& statement : statements_) {
    const StandaloneSql& sql = *statement.written;
    if (!sql.every && !sql.on_exit && (!statement.has_run || SetsUpSession(sql))) {
      session.Execute(sql.text, sql.where);
      statement.has_run = true;
    }
  }
}

bool StandaloneStatements::AnyIsDue() const {
  return std::ranges::any_of(statements_, [](const Statement& statement) {
    return statement.written->every && statement.due.Passed();
  });
}

void StandaloneStatements::RunDue(SqlSession& session) {
  for (Statement& statement : statements_) {
    const StandaloneSql& sql = *statement.written;
    if (sql.every && statement.due.Passed()) {
      session.Execute(sql.text, sql.where);
      statement.due = Deadline(*sql.every);
    }
  }
}

void StandaloneStatements::RunAround(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kStopped) {
      Exit();
    }
    throw;
  }
  Exit();
}

// The group's own connection may have been stopped halfway through a write, so this takes another.
void StandaloneStatements::Exit() {
  if (std::ranges::none_of(settings_.statements, &StandaloneSql::on_exit)) {
    return;
  }
  ForgetStopRequest();
  const std::unique_ptr<SqlSession> session = OpenSession(RequireDatabase(settings_));
  for (const StandaloneSql& sql : settings_.statements) {
    if (!sql.every && !sql.on_exit && SetsUpSession(sql)) {
      session->Execute(sql.text, sql.where);
    }
  }
  for (const StandaloneSql& sql : settings_.statements) {
    if (sql.on_exit) {
      log_.Info(fmt::format("Running the SQLEXEC at {}, on exit.", ToString(sql.where)));
      session->Execute(sql.text, sql.where);
    }
  }
}

}  // namespace trailgate
