#include "connectors/sqlite/schema_writer.h"

#include <sqlite3.h>

#include "connectors/sql/refusals.h"
#include "connectors/sqlite/capture/stand_ins.h"
#include "connectors/sqlite/rebuild.h"
#include "connectors/sqlite/translator.h"

namespace trailgate::sqlite {
namespace {

// PostgreSQL's, so that one DDLERROR serves every target. SQLite has only its words.
std::string_view StateOfChange(const StatementFailure& failure) {
  const std::string& message = failure.Cause();
  const auto says = [&](std::string_view words) {
    return message.find(words) != std::string::npos;
  };
  if (message.starts_with("error in view") || message.starts_with("error in trigger")) {
    return "2BP01";
  }
  if (says("already exists") || says("there is already")) {
    return "42P07";
  }
  if (says("duplicate column name")) {
    return "42701";
  }
  if (says("no such table")) {
    return "42P01";
  }
  if (says("no such column")) {
    return "42703";
  }
  return says("no such index") ? "42704" : failure.SqlState();
}

}  // namespace

std::optional<Refusal> SqliteSchemaWriter::Apply(const Job& job) {
  forget_statements_();
  database_.Begin();
  database_.Savepoint();
  std::optional<Refusal> refusal = Change(job);
  database_.EndSavepoint(!refusal);
  // A rebuild may have been cut short.
  database_.Execute(std::string(kUsualRenamesSql));
  return refusal;
}

std::vector<std::string> SqliteSchemaWriter::Render(const Job& job) {
  return sql::Edited(job, SqliteTranslator(database_, job).Translate());
}

std::optional<Refusal> SqliteSchemaWriter::Change(const Job& job) const try {
  const std::string& table = job.ddl.table.name.name;
  const bool renews =
      job.ddl.Has(SchemaChange::Kind::kCreateTable) || marks_.HasSoundTriggers(table);
  SqliteTranslator translator(database_, job);
  for (const sql::DdlStatement& planned : translator.Translate()) {
    Statement statement(database_, sql::Edited(job, planned.sql));
    const bool has_parameters = sqlite3_bind_parameter_count(statement.Handle()) > 0;
    statement.Run(has_parameters ? std::span(translator.Values()) : std::span<const SqlValue>());
  }
  if (renews) {
    marks_.RenewTriggers(job.ddl.new_name ? job.ddl.new_name->name.name : table);
  }
  // The rest of the transaction is to be logged too, if the file is a source.
  MakeStandInTriggers(database_);
  return std::nullopt;
} catch (const StatementFailure& failure) {
  return Refusal{.message = failure.Cause(), .sql_state = std::string(StateOfChange(failure))};
} catch (const Error& error) {
  return sql::RefusalOfChange(error);
}

}  // namespace trailgate::sqlite
