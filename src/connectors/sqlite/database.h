#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/error.h"
#include "db/address.h"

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
  explicit Database(std::string path, const Location& where = {});

  // Of what the open transaction sees, in a temporary file that has no name.
  [[nodiscard]] Database PrivateCopy() const;

  // Whether readers and a writer leave each other alone, as of the last statement.
  [[nodiscard]] bool HasWriteAheadLog() const;

  [[nodiscard]] sqlite3* Handle() const { return handle_.get(); }
  [[nodiscard]] const std::string& Path() const { return path_; }

  // Each does nothing if there is nothing to do.
  void Begin() const;
  void Rollback() const;

  [[nodiscard]] bool InTransaction() const;
  // Whether the open transaction has changed a row.
  [[nodiscard]] bool HasWrites() const;

  void Savepoint() const;
  void EndSavepoint(bool keep) const;

  void Execute(const std::string& sql, std::initializer_list<SqlValue> values = {}) const;

  // Executes `sql`, and returns the rows that it gave or touched.
  [[nodiscard]] std::int64_t CountRows(const std::string& sql,
                                       std::initializer_list<SqlValue> values = {}) const;

  // The first value that a query gives; 0 for none or NULL.
  [[nodiscard]] std::int64_t QueryInteger(const std::string& sql,
                                          std::initializer_list<SqlValue> values = {}) const;

  // Unless `result`, which the last call to SQLite returned, is a success.
  void ThrowOnFailure(int result) const;

 private:
  Database() = default;

  void Configure() const;

  std::string path_;
  std::shared_ptr<sqlite3> handle_;
  std::shared_ptr<std::int64_t> changes_at_begin_ = std::make_shared<std::int64_t>();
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

[[nodiscard]] Database OpenDatabase(const DatabaseAddress& address);

[[nodiscard]] std::string QuotedName(std::string_view name);

}  // namespace trailgate::sqlite
