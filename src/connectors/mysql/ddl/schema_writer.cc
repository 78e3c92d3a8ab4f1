#include "connectors/mysql/ddl/schema_writer.h"

#include <fmt/core.h>
#include <mysqld_error.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "connectors/mysql/ddl/native.h"
#include "connectors/mysql/ddl/present_reader.h"
#include "connectors/mysql/ddl/translator.h"
#include "connectors/mysql/grants.h"
#include "connectors/mysql/target/checkpoint_store.h"
#include "connectors/sql/refusals.h"

namespace trailgate::mysql {
namespace {

// The server lacks the words, types or collations of the other product, or of a later version.
bool IsForeignSpeech(const Failure& failure) {
  // Only MySQL has these. From 8.4 it refuses the second, and AUTO_INCREMENT on a float.
  constexpr unsigned kLongTypeWithDefault = 1101;
  constexpr unsigned kParentWithoutUniqueKey = 6125;
  constexpr auto kNumbers = std::to_array<unsigned>(
      {ER_PARSE_ERROR, ER_UNKNOWN_COLLATION, ER_UNKNOWN_CHARACTER_SET, kLongTypeWithDefault,
       ER_UNKNOWN_OPTION, ER_UNKNOWN_STORAGE_ENGINE, ER_NOT_SUPPORTED_YET, ER_UNKNOWN_DATA_TYPE,
       ER_UNKNOWN_TIME_ZONE, kParentWithoutUniqueKey, ER_WRONG_FIELD_SPEC});
  return std::ranges::count(kNumbers, failure.number) != 0;
}

// PostgreSQL's, so that one DDLERROR serves every target.
std::string StateOfChange(const Ddl& ddl, const Failure& failure) {
  static const std::map<unsigned, const char*> states = {
      {ER_TABLE_EXISTS_ERROR, "42P07"},  {ER_DUP_KEYNAME, "42P07"},
      {ER_NO_SUCH_TABLE, "42P01"},       {ER_BAD_TABLE_ERROR, "42P01"},
      {ER_BAD_DB_ERROR, "42P01"},        {ER_DUP_FIELDNAME, "42701"},
      {ER_BAD_FIELD_ERROR, "42703"},     {ER_KEY_COLUMN_DOES_NOT_EXIST, "42703"},
      {ER_KEY_DOES_NOT_EXISTS, "42704"}, {ER_CANT_DROP_FIELD_OR_KEY, "42704"},
      {ER_MULTIPLE_PRI_KEY, "42P16"},    {ER_INVALID_USE_OF_NULL, "23502"},
  };
  // MySQL has one error for a missing column and a missing key.
  const auto is_named_column = [&](const SchemaChange& change) {
    return change.kind == SchemaChange::Kind::kDropColumn &&
           (failure.message.find("COLUMN " + Identifier(change.name)) != std::string::npos ||
            failure.message.find("DROP '" + change.name + "'") != std::string::npos);
  };
  if (failure.number == ER_CANT_DROP_FIELD_OR_KEY &&
      std::ranges::any_of(ddl.changes, is_named_column)) {
    return "42703";
  }
  const auto found = states.find(failure.number);
  return found == states.end() ? failure.sql_state : found->second;
}

// The two products differ in more rules than could be listed. So any refusal may come from that,
// unless it is about the target's rights, its rows, or what it has and lacks.
bool MayBeOwnRule(const Ddl& ddl, const Failure& failure) {
  const std::string& state = failure.sql_state;
  return !failure.IsDenial() && !state.starts_with("22") && !state.starts_with("23") &&
         StateOfChange(ddl, failure) == state;
}

std::string LockNameOf(const CheckpointKey& key) {
  const std::string whose =
      fmt::format("{} {} {}", ToString(key.table), key.group_name, key.group_id);
  return Literal(
      fmt::format("trailgate schema change {:016x}", XXH3_64bits(whose.data(), whose.size())));
}

}  // namespace

bool MySqlSchemaWriter::Speaks(const Ddl& ddl) const {
  return ddl.dialect == Dialect::kMysql && SuitsNative(ddl, connection_);
}

std::optional<Refusal> MySqlSchemaWriter::Apply(const Job& job) {
  // A lookup may have begun one.
  transaction_.Commit();
  // Or a TIMESTAMP might be made to follow the clock. Older MariaDB has it only for the server.
  std::ignore = connection_.Try("SET explicit_defaults_for_timestamp = 1");
  const std::string lock = LockNameOf(job.key);
  const std::string release = fmt::format("DO RELEASE_LOCK({})", lock);
  Lock(lock, job.log);
  try {
    std::optional<Refusal> refusal = ApplyOnce(job);
    connection_.Execute(release);
    return refusal;
  } catch (const Error& error) {
    // After these the session is ended, and the lock must last until its statement has.
    if (!error.IsInterruption()) {
      connection_.Execute(release);
    }
    throw;
  }
}

std::vector<std::string> MySqlSchemaWriter::Render(const Job& job) {
  return sql::Edited(job, MySqlTranslator(connection_, job, Speaks(job.ddl)).Translate());
}

void MySqlSchemaWriter::Lock(const std::string& name, Log& log) {
  for (int seconds = 0;; seconds = 60) {
    const Result result = connection_.Execute(fmt::format(
        "SELECT GET_LOCK({0}, {1}) AS is_ours, IS_USED_LOCK({0}) AS holder", name, seconds));
    if (result.First().Flag("is_ours")) {
      return;
    }
    log.Info(
        fmt::format("Waiting for the target's session {}, in which an earlier run of this "
                    "Replicat began a schema change.",
                    result.First().Text("holder")));
  }
}

std::optional<Refusal> MySqlSchemaWriter::ApplyOnce(const Job& job) {
  if (Resume(job)) {
    return std::nullopt;
  }
  const Csn since = CheckpointStore(connection_).Load(job.key).value_or(Checkpoint()).csn;
  for (bool is_native = Speaks(job.ddl);; is_native = false) {
    Entry entry{.place = job.place, .since = since};
    try {
      entry.statements = MySqlTranslator(connection_, job, is_native).Translate();
    } catch (const Error& error) {
      return sql::RefusalOfChange(error);
    }
    const std::optional<Failure> failure =
        entry.statements.empty() ? std::nullopt : Finish(job, entry);
    if (!failure) {
      return std::nullopt;
    }
    const bool neutral_is_whole = job.empties || job.ddl.rewrite != Ddl::Rewrite::kUnlessNative;
    const bool is_foreign =
        is_native && (IsForeignSpeech(*failure) || (IsFromOtherProduct(job.ddl, connection_) &&
                                                    MayBeOwnRule(job.ddl, *failure)));
    if (!is_foreign || !neutral_is_whole) {
      return Explain(job, *failure);
    }
    job.log.Warning(fmt::format(
        "{} follows a schema change as another engine would, as it refuses the source's words: {}.",
        ToString(job.ddl.table.name), failure->message));
  }
}

bool MySqlSchemaWriter::Resume(const Job& job) {
  std::optional<Entry> entry = DdlJournal(connection_, job.key.table).Read(job.key);
  if (!entry) {
    return false;
  }
  if (entry->place == job.place && !entry->statements.empty()) {
    Finish(job, *entry);
  }
  if (entry->Covers(job.place)) {
    return true;
  }
  // Replicat has been moved past it, or told to leave it out.
  for (const sql::DdlStatement& statement : entry->statements) {
    job.log.Warning(fmt::format("This part of the schema change at CSN {} may not have run: {}",
                                entry->place.csn, statement.sql));
  }
  return false;
}

std::optional<Failure> MySqlSchemaWriter::Finish(const Job& job, Entry& entry) {
  const DdlJournal journal(connection_, job.key.table);
  std::optional<Failure> refusal;
  while (!entry.statements.empty()) {
    const sql::DdlStatement statement = entry.statements.front();
    const std::string digest = DigestOfTable(connection_, statement.table);
    std::optional<Failure> failure;
    if (entry.digest.empty() || entry.digest == digest) {
      entry.digest = digest;
      journal.Write(job.key, entry);
      failure = Run(job, statement);
    }
    entry.digest.clear();
    entry.statements.erase(entry.statements.begin());
    if (failure && statement.is_optional) {
      sql::WarnOfRefusedPart(job.log, statement.sql, failure->message);
    } else if (failure) {
      refusal = failure;
      entry.state = Entry::State::kUndoing;
      entry.statements = std::exchange(entry.undoing, {});
    } else if (!statement.undo.empty()) {
      entry.undoing.insert(entry.undoing.begin(), {statement.undo, true, statement.table});
    }
  }
  entry.undoing.clear();
  entry.state =
      entry.state == Entry::State::kUnderWay ? Entry::State::kFinished : Entry::State::kRefused;
  journal.Write(job.key, entry);
  return refusal;
}

std::optional<Failure> MySqlSchemaWriter::Run(const Job& job, const sql::DdlStatement& statement) {
  const std::string text = sql::Edited(job, statement.sql);
  Result result = statement.before.empty() ? Result() : connection_.Try(statement.before);
  if (!result.Failed()) {
    result = transaction_.Marks().Try(text, statement.table);
  }
  if (!statement.after.empty()) {
    connection_.Execute(statement.after);
  }
  result.ThrowIfTransient();
  return result.Failed() ? std::optional(result.Why()) : std::nullopt;
}

Refusal MySqlSchemaWriter::Explain(const Job& job, const Failure& failure) {
  Refusal refusal{.message = failure.Describe(), .sql_state = StateOfChange(job.ddl, failure)};
  if (failure.IsDenial()) {
    const TableName& table = job.ddl.new_name ? job.ddl.new_name->name : job.ddl.table.name;
    refusal.sql_state = "42501";
    refusal.remedy = GrantSql(connection_, "CREATE, ALTER, DROP, INDEX, REFERENCES",
                              Identifier(table.schema) + ".*");
  }
  if (job.empties) {
    refusal.message +=
        "; it may have been emptied for the change, so if you leave that out, "
        "run RELOAD TABLE";
  }
  return refusal;
}

}  // namespace trailgate::mysql
