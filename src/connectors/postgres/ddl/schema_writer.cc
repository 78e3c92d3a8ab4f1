#include "connectors/postgres/ddl/schema_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/ddl/native.h"
#include "connectors/postgres/ddl/translator.h"
#include "connectors/postgres/mark_log.h"
#include "connectors/postgres/writer_settings.h"
#include "connectors/sql/refusals.h"

namespace trailgate::postgres {
namespace {

// The table has checks pending, which no retry would change.
constexpr std::string_view kTableInUseState = "55006";

std::optional<Refusal> RunSchemaSql(Connection& connection, const std::string& sql) {
  const Result result = connection.Try(sql);
  if (!result.Failed()) {
    return std::nullopt;
  }
  if (result.IsTransient() && result.SqlState() != kTableInUseState) {
    throw result.ToError();
  }
  return Refusal{.message = result.Message(), .sql_state = std::string(result.SqlState())};
}

// Its failure leaves the transaction as it was.
std::optional<Refusal> AttemptSchemaSql(Connection& connection, const std::string& sql) {
  connection.Execute("SAVEPOINT trailgate_part");
  std::optional<Refusal> refusal = RunSchemaSql(connection, sql);
  connection.Execute(refusal ? "ROLLBACK TO trailgate_part; RELEASE trailgate_part"
                             : "RELEASE trailgate_part");
  return refusal;
}

// Returns false if they cannot be committed by themselves: the login may have no second connection,
// or the open transaction may have made or locked the type.
bool CommitLabelsAside(const DatabaseAddress& address, const std::vector<std::string>& statements,
                       const std::string& mark) {
  try {
    Connection other(address, Connection::Purpose::kReading);
    other.Execute("SET lock_timeout = '2s'");
    // Version 11 adds a label only in a transaction that does nothing else.
    if (!mark.empty() && other.Version() >= 120000) {
      TakeReplicaRole(other);
      MarkSession(other, address, mark);
    }
    for (const std::string& statement : statements) {
      other.Execute(statement);
    }
    return true;
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kStopped) {
      throw;
    }
    return false;
  }
}

std::string GrantsForChange(Connection& connection, const Ddl& ddl) {
  const TableName& name = ddl.table.name;
  const std::string schema = ddl.new_name ? ddl.new_name->name.schema : name.schema;
  const Result result = connection.Execute(
      R"(SELECT (SELECT NOT pg_catalog.pg_has_role(c.relowner, 'USAGE') FROM pg_catalog.pg_class c
                 JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                 WHERE n.nspname = $1 AND c.relname = $2) AS is_anothers,
           (SELECT pg_catalog.has_schema_privilege(oid, 'CREATE')
                   AND pg_catalog.has_schema_privilege(oid, 'USAGE')
            FROM pg_catalog.pg_namespace WHERE nspname = $3) AS may_create)",
      {name.schema, name.name, schema});
  const ResultRow row = result.First();
  const std::string role = Identifier(connection.User());
  std::string grants;
  if (row.Text("may_create").empty()) {
    grants +=
        fmt::format("GRANT CREATE ON DATABASE {} TO {}; ", Identifier(connection.Database()), role);
  } else if (!row.Flag("may_create")) {
    grants += fmt::format("GRANT USAGE, CREATE ON SCHEMA {} TO {}; ", Identifier(schema), role);
  }
  if (row.Flag("is_anothers")) {
    grants += fmt::format("ALTER TABLE {} OWNER TO {}; ", Identifier(name), role);
  }
  return grants.empty() ? fmt::format("make {} the owner of what the message names", role)
                        : grants.substr(0, grants.rfind(';'));
}

}  // namespace

bool PostgresSchemaWriter::Speaks(const Ddl& ddl) const {
  return ddl.dialect == Dialect::kPostgres && !ddl.native.empty();
}

std::optional<Refusal> PostgresSchemaWriter::Apply(const Job& job) {
  Connection& connection = Enter();
  std::optional<Refusal> refusal = Change(connection, job);
  if (refusal) {
    transaction_.Undo();
  } else {
    connection.Execute("SELECT set_config('search_path', $1, true)", {own_search_path_});
    transaction_.Keep();
  }
  std::ignore = transaction_.Settled();
  rows_.ForgetStatements();
  if (refusal && refusal->sql_state == sql_state::kInsufficientPrivilege) {
    refusal->remedy = GrantsForChange(connection, job.ddl);
  }
  return refusal;
}

std::vector<std::string> PostgresSchemaWriter::Render(const Job& job) {
  Connection& connection = Enter();
  std::vector<std::string> texts;
  std::optional<Refusal> refusal;
  try {
    if (Speaks(job.ddl)) {
      texts = RenderNewLabels(job.ddl, connection);
    }
    std::ranges::transform(Translator(connection, job, Speaks(job.ddl), replica_role_).Translate(),
                           std::back_inserter(texts), &sql::DdlStatement::sql);
  } catch (const Error& error) {
    refusal = sql::RefusalOfChange(error);
  }
  // This gives up the locks of what it has read.
  transaction_.Undo();
  std::ignore = transaction_.Settled();
  if (refusal) {
    throw sql::ChangeRefused(refusal->sql_state, refusal->message, refusal->remedy);
  }
  for (std::string& text : texts) {
    text = sql::Edited(job, text);
  }
  return texts;
}

Connection& PostgresSchemaWriter::Enter() {
  transaction_.Enter(true, Transaction::Settings::kWriter);
  if (const auto surprise = transaction_.Queue().Collect()) {
    throw surprise->result.ToError();
  }
  Connection& connection = transaction_.Settled();
  own_search_path_ = connection.Execute("SHOW search_path").First().Text("search_path");
  connection.Execute("SET LOCAL search_path = pg_catalog, pg_temp");
  return connection;
}

std::optional<Refusal> PostgresSchemaWriter::Change(Connection& connection, const Job& job) try {
  // A table cannot be altered while it has checks pending. If some cannot pass yet, they may be
  // another table's, and stay pending.
  const auto run_pending_checks = [&] {
    std::ignore =
        AttemptSchemaSql(connection, "SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED");
  };
  run_pending_checks();
  if (std::optional<Refusal> refusal = AddLabels(connection, job)) {
    return refusal;
  }
  for (const sql::DdlStatement& statement :
       Translator(connection, job, Speaks(job.ddl), replica_role_).Translate()) {
    const std::string text = sql::Edited(job, statement.sql);
    if (statement.is_optional) {
      if (const std::optional<Refusal> refusal = AttemptSchemaSql(connection, text)) {
        sql::WarnOfRefusedPart(job.log, text, refusal->message);
      }
    } else if (std::optional<Refusal> refusal = RunSchemaSql(connection, text)) {
      return refusal;
    } else if (statement.sql.starts_with("DELETE")) {
      run_pending_checks();
    }
  }
  return std::nullopt;
} catch (const Error& error) {
  return sql::RefusalOfChange(error);
}

std::optional<Refusal> PostgresSchemaWriter::AddLabels(Connection& connection, const Job& job) {
  if (!Speaks(job.ddl) || !job.ddl.why_refused.empty()) {
    return std::nullopt;
  }
  std::vector<std::string> statements = RenderNewLabels(job.ddl, connection);
  for (std::string& statement : statements) {
    statement = sql::Edited(job, statement);
  }
  if (statements.empty() || CommitLabelsAside(address_, statements, transaction_.Marks().InUse())) {
    return std::nullopt;
  }
  for (const std::string& statement : statements) {
    if (std::optional<Refusal> refusal = RunSchemaSql(connection, statement)) {
      return refusal;
    }
  }
  return std::nullopt;
}

}  // namespace trailgate::postgres
