#include "connectors/sqlite/row_sql.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "connectors/sql/computed.h"
#include "connectors/sql/missing_rows.h"
#include "connectors/sqlite/tables.h"

namespace trailgate::sqlite {
namespace {

// The SQL that stands for each value: a parameter or a literal.
using Operands = std::span<const std::string>;

// "a", "b"
std::string ColumnList(const SqliteTable& table, const std::vector<WrittenColumn>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const WrittenColumn& column : columns) {
    names.push_back(QuotedName(table.columns[column.index].name));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::vector<std::string> Parameters(std::size_t count) {
  std::vector<std::string> parameters(count);
  for (std::size_t place = 0; place < count; ++place) {
    parameters[place] = fmt::format("?{}", place + 1);
  }
  return parameters;
}

// What tells one row from others that are equal to it.
std::string RowLocator(const SqliteTable& table) {
  if (!table.rowid_name.empty()) {
    return table.rowid_name;
  }
  if (table.primary_key.empty()) {
    throw Error(ErrorCode::kRowRefused,
                "columns named rowid, _rowid_ and oid leave no way to tell equal rows apart",
                "rename one of them, or give the table a primary key");
  }
  std::vector<WrittenColumn> key;
  key.reserve(table.primary_key.size());
  for (const std::size_t index : table.primary_key) {
    key.push_back({index});
  }
  return ColumnList(table, key);
}

// SQLite takes 1 and 1.0 for equal, and a column with no type can hold both. Empty if there is
// none.
std::string AndSameClasses(const WriteShape& shape, Operands operands) {
  const SqliteTable& table = TableOf(shape);
  std::vector<std::string> columns;
  std::vector<std::string> values;
  for (std::size_t place = 0; place < operands.size(); ++place) {
    const WrittenColumn& column = shape.match[place];
    if (column.supplied_as == LogicalType::kAny &&
        table.affinities[column.index] == Affinity::kNone) {
      columns.push_back(QuotedName(table.columns[column.index].name));
      values.push_back(operands[place]);
    }
  }
  return columns.empty()
             ? ""
             : fmt::format(" AND (typeof({})) = (typeof({}))", fmt::join(columns, "), typeof("),
                           fmt::join(values, "), typeof("));
}

// Row values, because a chain of ANDs would be too deep an expression for a wide table.
std::string Condition(const WriteShape& shape, Operands operands) {
  const SqliteTable& table = TableOf(shape);
  const auto compare = [&](const std::string& collation) {
    return shape.match.empty() ? "true"
                               : fmt::format("({}) IS ({}{})", ColumnList(table, shape.match),
                                             fmt::join(operands, collation + ", "), collation);
  };
  if (!shape.match_whole_row) {
    return compare("");
  }
  // The first comparison can use an index in the column's own collation.
  return fmt::format("({0}) = (SELECT {0} FROM {1} WHERE {2} AND {3}{4} LIMIT 1)",
                     RowLocator(table), QuotedName(table.name.name), compare(""),
                     compare(" COLLATE BINARY"), AndSameClasses(shape, operands));
}

// Two lists: the columns that a statement gives values to, and those values.
struct Assignments {
  std::string columns;
  std::string values;
};

Assignments AssignmentsOf(const WriteShape& shape, std::vector<WrittenColumn> columns,
                          Operands operands) {
  std::string values = fmt::to_string(fmt::join(operands, ", "));
  for (const ComputedColumn& column : shape.computed) {
    values += (columns.empty() ? "" : ", ") + sql::Bracketed(column);
    columns.push_back({column.index});
  }
  return {ColumnList(TableOf(shape), columns), values};
}

// OR ABORT overrides a table's ON CONFLICT clauses, which would drop or replace rows in silence.
std::string Insert(const WriteShape& shape, Operands operands, std::string_view condition = "") {
  std::vector<WrittenColumn> supplied;
  std::ranges::transform(sql::InsertedValues(shape), std::back_inserter(supplied),
                         &sql::InsertedValue::column);
  const std::string start = "INSERT OR ABORT INTO " + QuotedName(shape.table->name.name);
  const auto [columns, values] = AssignmentsOf(shape, std::move(supplied), operands);
  if (columns.empty()) {
    return start + " DEFAULT VALUES";
  }
  return condition.empty()
             ? fmt::format("{} ({}) VALUES ({})", start, columns, values)
             : fmt::format("{} ({}) SELECT {} WHERE {}", start, columns, values, condition);
}

std::string UpdateOrDelete(const WriteShape& shape, Operands operands) {
  const std::string name = QuotedName(shape.table->name.name);
  std::string condition = Condition(shape, operands.first(shape.match.size()));
  if (!shape.expect.empty()) {
    condition +=
        fmt::format(" AND ({}) IS ({} COLLATE BINARY)", ColumnList(TableOf(shape), shape.expect),
                    fmt::join(operands.last(shape.expect.size()), " COLLATE BINARY, "));
  }
  if (shape.operation == Operation::kDelete) {
    return fmt::format("DELETE FROM {} WHERE {}", name, condition);
  }
  const auto [columns, values] =
      AssignmentsOf(shape, shape.assign, operands.subspan(shape.match.size(), shape.assign.size()));
  if (columns.empty()) {
    return fmt::format("SELECT 1 FROM {} WHERE {}", name, condition);
  }
  return fmt::format("UPDATE OR ABORT {} SET ({}) = ({}) WHERE {}", name, columns, values,
                     condition);
}

struct LiteralWriter {
  // Beyond this, the chain of || would be too deep an expression.
  static constexpr std::ptrdiff_t kMostControlCharacters = 200;

  std::string operator()(std::monostate /*null*/) const { return "NULL"; }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(const Blob& blob) const { return "x'" + ToHex(blob.bytes) + "'"; }

  std::string operator()(double number) const {
    if (std::isinf(number)) {
      return number < 0 ? "-9e999" : "9e999";
    }
    return fmt::format("{:#}", number);
  }

  // On one line: sqlite3 would drop the carriage return of a line's end.
  std::string operator()(std::string_view text) const {
    const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' '; };
    const std::ptrdiff_t controls = std::ranges::count_if(text, is_control);
    if (controls > kMostControlCharacters) {
      return "CAST(x'" + ToHex(text) + "' AS TEXT)";
    }
    std::string literal;
    for (const char c : Quoted(text, '\'')) {
      literal += is_control(c) ? fmt::format("' || char({:d}) || '", c) : std::string(1, c);
    }
    return controls == 0 ? literal : '(' + literal + ')';
  }
};

// A value that its column would alter is written as text, for when the column has been corrected.
std::string Literal(const SqliteTable& table, const WrittenColumn& column, const Value& value) {
  if (!value.HasText()) {
    return "NULL";
  }
  return std::visit(LiteralWriter(),
                    StoredValue(value.Text(), column.supplied_as, table.affinities[column.index])
                        .value_or(value.Text()));
}

}  // namespace

std::string InsertSql(const WriteShape& shape) {
  return Insert(shape, Parameters(sql::InsertedValues(shape).size()));
}

std::string UpdateOrDeleteSql(const WriteShape& shape) {
  return UpdateOrDelete(shape, Parameters(shape.Width()));
}

std::string MatchingRowsSql(const WriteShape& shape) {
  return fmt::format("SELECT * FROM {} WHERE {}", QuotedName(shape.table->name.name),
                     Condition(shape, Parameters(shape.match.size())));
}

std::string RenderRow(const WriteShape& shape, std::span<const Value> row) {
  std::vector<std::string> literals;
  literals.reserve(row.size());
  for (const auto* const columns : {&shape.match, &shape.assign, &shape.expect}) {
    for (const WrittenColumn& column : *columns) {
      literals.push_back(Literal(TableOf(shape), column, row[literals.size()]));
    }
  }
  std::vector<std::string> inserted;
  inserted.reserve(row.size());
  for (const sql::InsertedValue& value : sql::InsertedValues(shape)) {
    inserted.push_back(literals[value.place]);
  }
  if (shape.operation == Operation::kInsert) {
    return Insert(shape, inserted) + ';';
  }
  const std::string change = UpdateOrDelete(shape, literals);
  if (!sql::InsertsMissingRows(shape)) {
    return change + ';';
  }
  // SQLite has no one statement for this.
  if (shape.assign.empty() && shape.computed.empty()) {
    return Insert(shape, inserted, fmt::format("NOT EXISTS ({})", change)) + ';';
  }
  return fmt::format("{}; {};", change, Insert(shape, inserted, "changes() = 0"));
}

}  // namespace trailgate::sqlite
