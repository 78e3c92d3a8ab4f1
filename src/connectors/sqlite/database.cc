#include "connectors/sqlite/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>
#include <utility>

#include "base/stop.h"
#include "base/text.h"
#include "connectors/sqlite/capture/stand_ins.h"
#include "connectors/sqlite/reset_guard.h"

namespace trailgate::sqlite {
namespace {

constexpr int kOpenFlags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;

constexpr std::string_view kBadStatementState = "42000";

// Short, to find the gaps between the transactions of a busy application.
constexpr int kBusyPauseMs = 1;

int WaitWhileBusy(void* patience, int pauses_so_far) {
  if (Milliseconds(pauses_so_far * kBusyPauseMs) >= *static_cast<Milliseconds*>(patience) ||
      StopRequested()) {
    return 0;
  }
  sqlite3_sleep(kBusyPauseMs);
  return 1;
}

std::shared_ptr<sqlite3> OpenExisting(const std::string& path, const Location& where) {
  std::error_code failure;
  if (!std::filesystem::is_regular_file(path, failure)) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("cannot open SQLite database \"{}\": {}", path,
                            failure ? failure.message() : "it is not a file"),
                "create it with its tables, or correct the path; a relative one starts at the "
                "home folder",
                where);
  }
  // With ./ in front, no name is taken for a URI or for :memory:.
  const std::filesystem::path literal = std::filesystem::path(".") / path;
  sqlite3* handle = nullptr;
  sqlite3_open_v2(literal.c_str(), &handle, kOpenFlags, nullptr);
  return {handle, sqlite3_close_v2};
}

std::string_view NearestSqlState(int result, std::string_view message) {
  switch (result) {
    case SQLITE_CONSTRAINT_PRIMARYKEY:
    case SQLITE_CONSTRAINT_UNIQUE:
    case SQLITE_CONSTRAINT_ROWID:
      return kDuplicateKeyState;
    case SQLITE_CONSTRAINT_NOTNULL:
      return "23502";
    case SQLITE_CONSTRAINT_FOREIGNKEY:
      return "23503";
    case SQLITE_CONSTRAINT_CHECK:
      return "23514";
    case SQLITE_CONSTRAINT_DATATYPE:
    case SQLITE_MISMATCH:
      return "22000";
    case SQLITE_TOOBIG:
      return "22001";
    default:
      break;
  }
  if ((result & 0xFF) == SQLITE_CONSTRAINT) {
    return "23000";
  }
  // SQLite has one code for a missing object and for a function that refuses its argument.
  const bool lacks_object = message.starts_with("no such ") ||
                            message.find(" has no column named ") != std::string_view::npos;
  return lacks_object ? kBadStatementState : "22000";
}

struct Binder {
  sqlite3_stmt* statement;
  int index;
  sqlite3_destructor_type lifetime;

  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, index); }
  int operator()(std::int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, index, number); }

  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(),
                               lifetime, SQLITE_UTF8);
  }

  int operator()(const Blob& blob) const {
    return sqlite3_bind_blob64(statement, index, blob.bytes.data(), blob.bytes.size(), lifetime);
  }
};

}  // namespace

Database::Database(std::string path, const Location& where, Role role)
    : path_(std::move(path)), role_(role), handle_(OpenExisting(path_, where)) {
  try {
    Configure();
  } catch (const Error& error) {
    throw error.At(where);
  }
}

void Database::Configure() const {
  ThrowOnFailure(sqlite3_extended_errcode(Handle()));
  GuardLogResets(Handle());
  sqlite3_busy_handler(Handle(), WaitWhileBusy, &shared_->patience);
  // With DQS on, the name of a dropped column would be read as a string.
  for (const int option :
       {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_FKEY, SQLITE_DBCONFIG_DQS_DML}) {
    ThrowOnFailure(sqlite3_db_config(Handle(), option, 0, nullptr));
  }
  Execute("SELECT count(*) FROM sqlite_schema");
  // Under FULL, a power cut can bring back a deleted journal, which then undoes its commit.
  Execute("PRAGMA synchronous = EXTRA");
  Execute("PRAGMA cache_size = -32768");
}

Database Database::PrivateCopy() const {
  Database copy;
  copy.path_ = fmt::format("{} (its temporary copy)", path_);
  sqlite3* handle = nullptr;
  sqlite3_open_v2("", &handle, kOpenFlags, nullptr);
  copy.handle_ = {handle, sqlite3_close_v2};
  copy.Configure();
  sqlite3_backup* const backup = sqlite3_backup_init(handle, "main", Handle(), "main");
  if (backup == nullptr) {
    copy.ThrowOnFailure(sqlite3_extended_errcode(handle));
  }
  const int copied = sqlite3_backup_step(backup, -1);
  copy.ThrowOnFailure(sqlite3_backup_finish(backup));
  copy.ThrowOnFailure(copied);
  return copy;
}

bool Database::HasWriteAheadLog() const {
  return QueryInteger("SELECT journal_mode = 'wal' FROM pragma_journal_mode") != 0;
}

DatabaseFacts Database::Facts() const {
  return {.name = path_, .version = sqlite3_libversion()};
}

std::vector<Error> Database::WriteProblems() const {
  if (sqlite3_db_readonly(Handle(), "main") == 0) {
    return {};
  }
  return {Error(ErrorCode::kPermissionDenied, fmt::format("SQLite database {} is read-only", path_),
                "let this user write to the file and to its folder")};
}

std::int64_t Database::SchemaVersion() const {
  return QueryInteger("PRAGMA schema_version");
}

void Database::PrepareToWrite() const {
  if (!InTransaction() && shared_->prepared_for != SchemaVersion()) {
    shared_->prepared_for = MakeStandInTriggers(*this);
  }
}

// Taking the write lock now is a wait; taking it after a read could be a deadlock.
void Database::Begin() const {
  while (!InTransaction()) {
    Execute("BEGIN IMMEDIATE");
    shared_->changes_at_begin = sqlite3_total_changes64(Handle());
    if (role_ == Role::kTarget && shared_->prepared_for != SchemaVersion()) {
      Rollback();
      PrepareToWrite();
    }
  }
}

void Database::BeginReading() const {
  Execute("BEGIN");
  try {
    Execute("SELECT 1 FROM sqlite_schema LIMIT 1");
  } catch (const Error&) {
    Rollback();
    throw;
  }
}

void Database::Rollback() const {
  if (InTransaction()) {
    Execute("ROLLBACK");
  }
}

bool Database::InTransaction() const {
  return sqlite3_get_autocommit(Handle()) == 0;
}

bool Database::HasWrites() const {
  return InTransaction() && sqlite3_total_changes64(Handle()) != shared_->changes_at_begin;
}

void Database::Savepoint() const {
  Execute("SAVEPOINT trailgate");
}

void Database::EndSavepoint(bool keep) const {
  if (!keep) {
    Execute("ROLLBACK TO trailgate");
  }
  Execute("RELEASE trailgate");
}

void Database::Execute(const std::string& sql, std::initializer_list<SqlValue> values) const {
  Statement(*this, sql).Run(values);
}

std::int64_t Database::CountRows(const std::string& sql,
                                 std::initializer_list<SqlValue> values) const {
  return Statement(*this, sql).Run(values);
}

bool Database::HasRows(std::string_view table) const {
  return CountRows(fmt::format("SELECT 1 FROM {} LIMIT 1", QuotedName(table))) != 0;
}

std::int64_t Database::QueryInteger(const std::string& sql,
                                    std::initializer_list<SqlValue> values) const {
  Statement query(*this, sql, values);
  return query.Next() ? query.Integer(0) : 0;
}

void Database::ThrowOnFailure(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) {
    return;
  }
  const std::string message = sqlite3_errmsg(Handle());
  const std::string cause = fmt::format("SQLite database {}: {}", path_, message);
  switch (result & 0xFF) {
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
      throw StatementFailure(message, NearestSqlState(result, message));
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
      ThrowIfStopRequested();
      throw Error(ErrorCode::kUnavailable, cause,
                  "end the other program's transaction; with PRAGMA journal_mode = WAL, readers "
                  "do not block writes");
    case SQLITE_FULL:
      throw Error(ErrorCode::kNoSpace, cause, "free some space on its disk");
    case SQLITE_NOTADB:
      throw Error(ErrorCode::kInvalidInput, cause, "check that the path names a SQLite database");
    case SQLITE_CORRUPT:
      throw Error(ErrorCode::kDamaged, cause, "run PRAGMA integrity_check, and restore the file");
    case SQLITE_READONLY:
    case SQLITE_PERM:
    case SQLITE_CANTOPEN:
      throw Error(ErrorCode::kPermissionDenied, cause,
                  "let this user write to the file and to its folder");
    default:
      throw Error(ErrorCode::kIo, cause, "check the disk and its free space, then try again");
  }
}

Transaction::Transaction(const Database& database, Mode mode) : database_(database) {
  if (mode == Mode::kWrite) {
    database.Begin();
  } else {
    database.BeginReading();
  }
}

void Transaction::Commit() {
  database_.Execute("COMMIT");
  committed_ = true;
}

Transaction::~Transaction() {
  if (!committed_ && database_.InTransaction()) {
    sqlite3_exec(database_.Handle(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

Statement::Statement(const Database& database, const std::string& sql,
                     std::initializer_list<SqlValue> values)
    : database_(database) {
  sqlite3_stmt* handle = nullptr;
  const int result = sqlite3_prepare_v2(database_.Handle(), sql.c_str(), -1, &handle, nullptr);
  // No row is to blame: a check or an index may call a function that only the application has.
  if (result == SQLITE_ERROR) {
    throw StatementFailure(sqlite3_errmsg(database_.Handle()), kBadStatementState);
  }
  database_.ThrowOnFailure(result);
  handle_ = {handle, sqlite3_finalize};
  Bind(values, Binding::kCopy);
}

bool Statement::OnlyReads() const {
  return sqlite3_stmt_readonly(handle_.get()) != 0;
}

void Statement::Reset() {
  sqlite3_reset(handle_.get());
}

void Statement::Bind(std::span<const SqlValue> values, Binding binding) {
  Reset();
  Binder binder{handle_.get(), 0, binding == Binding::kCopy ? SQLITE_TRANSIENT : SQLITE_STATIC};
  for (const SqlValue& value : values) {
    ++binder.index;
    database_.ThrowOnFailure(std::visit(binder, value));
  }
}

std::int64_t Statement::Run(std::span<const SqlValue> values) {
  Bind(values, Binding::kBorrow);
  std::int64_t rows = 0;
  while (Next()) {
    ++rows;
  }
  return OnlyReads() ? rows : sqlite3_changes64(database_.Handle());
}

bool Statement::Next() {
  const int result = sqlite3_step(handle_.get());
  database_.ThrowOnFailure(result);
  return result == SQLITE_ROW;
}

std::int64_t Statement::Integer(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

double Statement::Real(int column) const {
  return sqlite3_column_double(handle_.get(), column);
}

std::string Statement::Text(int column) const {
  const auto* const text =
      reinterpret_cast<const char*>(sqlite3_column_text(handle_.get(), column));
  const auto size = static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column));
  return text == nullptr ? std::string() : std::string(text, size);
}

std::string PathOf(const DatabaseAddress& address) {
  return address.url.substr(address.url.find(':') + 1);
}

Database OpenDatabase(const DatabaseAddress& address, Database::Role role) {
  return Database(PathOf(address), address.where, role);
}

std::string QuotedName(std::string_view name) {
  return Quoted(name, '"');
}

}  // namespace trailgate::sqlite
