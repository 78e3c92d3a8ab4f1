#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "connectors/sql/tokens.h"
#include "db/address.h"
#include "db/database_facts.h"

struct sqlite3;
struct sqlite3_stmt;

namespace trailgate::sqlite {

struct Blob {
  std::string bytes;

  bool operator==(const Blob&) const = default;
};

// The default is NULL.
using SqlValue = std::variant<std::monostate, std::int64_t, double, std::string_view, Blob>;

// A statement failed for what it says or carries.
class StatementFailure : public Error {
 public:
  StatementFailure(std::string message, std::string_view sql_state, std::string remedy = {})
      : Error(ErrorCode::kDatabase, std::move(message), std::move(remedy)), sql_state_(sql_state) {}

  // The standard's nearest code.
  [[nodiscard]] std::string_view SqlState() const { return sql_state_; }

 private:
  std::string_view sql_state_;
};

inline constexpr std::string_view kDuplicateKeyState = "23505";

// A connection to an existing file, with its triggers and foreign keys off. A statement that finds
// the file busy is thrown as kUnavailable. Copies share the connection.
class Database {
 public:
  // A target's writes are logged if the file is being captured; a source makes none that should be.
  enum class Role : std::uint8_t { kTarget, kSource };

  explicit Database(std::string path, const Location& where = {}, Role role = Role::kTarget);

  // Of what the open transaction sees, in a temporary file that has no name.
  [[nodiscard]] Database PrivateCopy() const;

  // Whether readers and a writer leave each other alone, as of the last statement.
  [[nodiscard]] bool HasWriteAheadLog() const;

  [[nodiscard]] sqlite3* Handle() const { return handle_.get(); }
  [[nodiscard]] const std::string& Path() const { return path_; }

  [[nodiscard]] DatabaseFacts Facts() const;

  // Why this user cannot write to it, if so.
  [[nodiscard]] std::vector<Error> WriteProblems() const;

  // Changes with each CREATE, ALTER and DROP.
  [[nodiscard]] std::int64_t SchemaVersion() const;

  // The CREATE statement of the table or index with exactly this name; empty if there is none.
  [[nodiscard]] std::string StoredSql(const std::string& name) const;

  // For a write that does not follow Begin(), which sees to this itself.
  void PrepareToWrite() const;

  // Each does nothing if there is nothing to do.
  void Begin() const;
  void Rollback() const;

  // Sees the file as it is now, until the transaction ends.
  void BeginReading() const;

  [[nodiscard]] bool InTransaction() const;
  // Whether the open transaction has changed a row.
  [[nodiscard]] bool HasWrites() const;

  void Savepoint() const;
  void EndSavepoint(bool keep) const;

  void Execute(const std::string& sql, std::initializer_list<SqlValue> values = {}) const;

  // Executes `sql`, and returns the rows that it gave or touched.
  [[nodiscard]] std::int64_t CountRows(const std::string& sql,
                                       std::initializer_list<SqlValue> values = {}) const;

  [[nodiscard]] bool HasRows(std::string_view table) const;
  // The first value that a query gives; 0 for none or NULL.
  [[nodiscard]] std::int64_t QueryInteger(const std::string& sql,
                                          std::initializer_list<SqlValue> values = {}) const;

  // Unless `result`, which the last call to SQLite returned, is a success.
  void ThrowOnFailure(int result) const;

 private:
  friend class Impatience;

  // What copies share, besides the connection.
  struct Shared {
    std::int64_t changes_at_begin = 0;
    // The schema version for which PrepareToWrite() has done its work.
    std::optional<std::int64_t> prepared_for;
    Milliseconds patience{5000};
    // Where tables and indexes were last seen in sqlite_schema, which has no index.
    std::unordered_map<std::string, std::int64_t> schema_rows;
  };

  Database() = default;

  void Configure() const;

  std::string path_;
  Role role_ = Role::kSource;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::shared_ptr<sqlite3> handle_;
};

// While it lives, the database waits no longer than this for a busy file.
class Impatience {
 public:
  Impatience(const Database& database, Milliseconds patience)
      : patience_(database.shared_->patience), usual_(std::exchange(patience_, patience)) {}
  Impatience(const Impatience&) = delete;
  Impatience& operator=(const Impatience&) = delete;
  ~Impatience() { patience_ = usual_; }

 private:
  Milliseconds& patience_;
  Milliseconds usual_;
};

// Rolls back unless it is committed. Must not outlive its database.
class Transaction {
 public:
  enum class Mode : std::uint8_t { kRead, kWrite };

  // Takes its lock at once, and so sees the file as it is now.
  Transaction(const Database& database, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void Commit();

 private:
  const Database& database_;
  bool committed_ = false;
};

// Must not outlive its database.
class Statement {
 public:
  Statement(const Database& database, const std::string& sql,
            std::initializer_list<SqlValue> values = {});

  enum class Binding : std::uint8_t { kBorrow, kCopy };

  [[nodiscard]] sqlite3_stmt* Handle() const { return handle_.get(); }
  [[nodiscard]] bool OnlyReads() const;

  void Bind(std::span<const SqlValue> values, Binding binding);

  // Gives up the rest of a query's rows.
  void Reset();

  // Binds and runs to the end. Returns the rows that a query gave, or a change touched.
  std::int64_t Run(std::span<const SqlValue> values);

  // Moves to the next row of a query.
  [[nodiscard]] bool Next();
  [[nodiscard]] std::int64_t Integer(int column) const;
  [[nodiscard]] double Real(int column) const;
  [[nodiscard]] std::string Text(int column) const;

 private:
  const Database& database_;
  std::shared_ptr<sqlite3_stmt> handle_;
};

[[nodiscard]] std::string PathOf(const DatabaseAddress& address);
[[nodiscard]] Database OpenDatabase(const DatabaseAddress& address,
                                    Database::Role role = Database::Role::kTarget);

inline constexpr sql::SqlSyntax kSqlDialect{.has_bracketed_names = true};

[[nodiscard]] std::string QuotedName(std::string_view name);

}  // namespace trailgate::sqlite
