#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/storage.h"
#include "expr/context.h"
#include "syntax/expression.h"

namespace trailgate {

// What an expression's result depends on. Columns are indexes into the source's, each listed once.
struct Dependencies {
  // Read from the current image, or through @AFTER or @BEFOREAFTER.
  std::vector<std::size_t> columns;
  // Read through @BEFORE or @BEFOREAFTER.
  std::vector<std::size_t> before_columns;
  // Tested by @COLTEST, @PRESENT or @ABSENT, or given a fallback by @COALESCE: the author has
  // provided for their absence.
  std::vector<std::size_t> guarded_columns;
  // Indexes into CompileScope::lookups.
  std::vector<std::size_t> lookups;
  // It depends on nothing but `columns` of the current image and `lookups`, so it can be asked of
  // either image.
  bool row_only = true;
  // It reads ChangeContext::user.
  bool needs_user = false;
};

// An expression that has been checked against one table. Belongs to one thread.
class CompiledExpression {
 public:
  virtual ~CompiledExpression() = default;

  // Canonical text of Type(), NULL, or absent for MISSING. The text lies in the change's own
  // values, in `storage`, or in this object's constants. INVALID is thrown as kRowRefused, placed
  // at the call or operator that made it.
  [[nodiscard]] virtual Value Evaluate(const ChangeContext& change, Storage& storage) = 0;

  // As a condition. NULL is false; empty if the result is MISSING.
  [[nodiscard]] virtual std::optional<bool> Test(const ChangeContext& change) = 0;

  [[nodiscard]] virtual const ColumnType& Type() const = 0;
  [[nodiscard]] virtual const Dependencies& Needs() const = 0;

  // Set if it is just this column, which can then be copied without evaluating anything.
  [[nodiscard]] virtual std::optional<std::size_t> AsColumn() const = 0;

  // Set if it is @DBFUNCTION: SQL for the target to evaluate, in place of Evaluate().
  [[nodiscard]] virtual std::optional<std::string> AsTargetSql() const = 0;
};

struct CompileScope {
  // Its in_key columns are the default of @RANGE. Must outlive the result, as must `process`.
  const TableSchema* table = nullptr;
  const ProcessFacts* process = nullptr;
  // kNames or kText: see SettleDoubleQuotes().
  DoubleQuotes double_quotes = DoubleQuotes::kNames;
  // The column that the result is for, if any. It gives @STRNUM and @HIGHVAL their width, and
  // makes a date come out in canonical form, as the same instant, for a column of dates or times.
  const ColumnType* target = nullptr;
  // The SQLEXEC calls that it can see. Borrowed only while it is compiled.
  std::span<const LookupResults> lookups;
};

// Throws an Error placed at the offending part.
[[nodiscard]] std::unique_ptr<CompiledExpression> Compile(const Expression& expression,
                                                          const CompileScope& scope);

// Decides how "word" reads in the expressions of one statement, unless `stated` does: as names if
// all such words are columns of `table`, and as text if none is. Throws for a mixture.
[[nodiscard]] DoubleQuotes SettleDoubleQuotes(std::span<const Expression* const> statement,
                                              const TableSchema& table, DoubleQuotes stated);

// Every mistake that shows without a table: unknown functions and @GETENV keys, wrong argument
// counts, bad formats. Those that are well formed but not built have the code kNotSupported.
// The IDs of lookups are left to RequireLookup().
[[nodiscard]] std::vector<Error> CheckExpression(const Expression& expression);

}  // namespace trailgate
