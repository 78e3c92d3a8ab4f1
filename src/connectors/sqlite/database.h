#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace trailgate::sqlite {

struct Blob {
  std::string bytes;
};

// The default is NULL.
using SqlValue = std::variant<std::monostate, std::int64_t, double, std::string_view, Blob>;

// A unique index or primary key refused a row.
class DuplicateKey : public Error {
 public:
  using Error::Error;
};

// A connection to an existing file, with its triggers and foreign keys off. A statement that fails
// for what it says or carries is thrown as kDatabase; one that finds the file busy, kUnavailable.
class Database {
 public:
  explicit Database(std::string path, const Location& where = {});

  [[nodiscard]] sqlite3* Handle() const { return handle_.get(); }
  [[nodiscard]] const std::string& Path() const { return path_; }

  // Each does nothing if there is nothing to do.
  void Begin() const;
  void Rollback() const;

  void Execute(const std::string& sql, std::initializer_list<SqlValue> values = {}) const;

  // Executes `sql`, and returns the rows that it gave or touched.
  [[nodiscard]] std::int64_t CountRows(const std::string& sql,
                                       std::initializer_list<SqlValue> values = {}) const;

  // Unless `result`, which the last call to SQLite returned, is a success.
  void ThrowOnFailure(int result) const;

 private:
  std::string path_;
  std::shared_ptr<sqlite3> handle_;
};

// Must not outlive its database.
class Statement {
 public:
  Statement(const Database& database, const std::string& sql,
            std::initializer_list<SqlValue> values = {});

  // Binds and runs to the end. Returns the rows that a query gave, or a change touched.
  std::int64_t Run(std::span<const SqlValue> values);

  // Moves to the next row of a query.
  [[nodiscard]] bool Next();
  [[nodiscard]] std::int64_t Integer(int column) const;
  [[nodiscard]] std::string Text(int column) const;

 private:
  enum class Binding : std::uint8_t { kBorrow, kCopy };

  void Bind(std::span<const SqlValue> values, Binding binding);

  const Database& database_;
  std::shared_ptr<sqlite3_stmt> handle_;
};

[[nodiscard]] std::string QuotedName(std::string_view name);

}  // namespace trailgate::sqlite
