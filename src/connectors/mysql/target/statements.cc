#include "connectors/mysql/target/statements.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "connectors/mysql/target/literals.h"
#include "connectors/sql/computed.h"
#include "connectors/sql/missing_rows.h"

namespace trailgate::mysql {
namespace {

// The session's own, less STRICT_ALL_TABLES.
constexpr std::string_view kLaxMode = "NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES";

// Gives nothing when it is first asked, and its text from then on.
class Separator {
 public:
  explicit Separator(std::string_view text, bool is_first = true)
      : text_(text), is_first_(is_first) {}

  std::string_view operator()() { return std::exchange(is_first_, false) ? "" : text_; }
  [[nodiscard]] bool IsUnused() const { return is_first_; }

 private:
  std::string_view text_;
  bool is_first_;
};

bool IsBlankLabel(const MySqlTable& table, const WrittenColumn& column, const Value& value) {
  return table.facts[column.index].has_blank && column.is_of_own_type && value.HasText() &&
         value.Text().empty();
}

}  // namespace

bool HasBlankLabel(const WriteShape& shape, std::span<const Value> row) {
  const MySqlTable& table = AsMySqlTable(*shape.table);
  for (std::size_t place = 0; place < row.size() - shape.expect.size(); ++place) {
    const std::size_t matched = shape.match.size();
    if (IsBlankLabel(table, place < matched ? shape.match[place] : shape.assign[place - matched],
                     row[place])) {
      return true;
    }
  }
  return false;
}

StatementWriter::StatementWriter(const WriteShape& shape, std::string& sql)
    : shape_(shape), table_(AsMySqlTable(*shape.table)), sql_(sql) {}

void StatementWriter::Write(Form form, std::span<const Value> values, std::size_t rows) {
  switch (form) {
    case Form::kInsert:
      InsertRows(values, rows, false);
      break;
    case Form::kUpsert:
      InsertRows(values, rows, false);
      OnDuplicate();
      break;
    case Form::kUpdateByCase:
      UpdateByCase(values, rows);
      break;
    case Form::kDeleteByKeys:
      // Only this form of DELETE takes an index hint.
      sql_.append("DELETE ").append(table_.quoted_name).append(" FROM ");
      TableByKey();
      WhereKeys(values, rows);
      break;
    case Form::kOneRow:
      OneRow(values);
      break;
  }
}

void StatementWriter::InsertIfNoneMatched(std::span<const Value> row) {
  InsertRows(row, 1, true);
  sql_ += " FROM DUAL WHERE ROW_COUNT() = 0";
}

void StatementWriter::Render(std::span<const Value> row) {
  is_for_reader_ = true;
  is_lax_ = HasBlankLabel(shape_, row);
  if (sql::InsertsMissingRows(shape_)) {
    // Other clients count only the rows that an update has changed.
    InsertRows(row, 1, true);
    sql_ += fmt::format(" FROM DUAL WHERE NOT EXISTS (SELECT 1 FROM {} WHERE ", table_.quoted_name);
    Match(row);
    sql_ += "); ";
  }
  Write(shape_.operation == Operation::kInsert ? Form::kInsert : Form::kOneRow, row, 1);
  sql_ += ';';
}

void StatementWriter::SelectAll() {
  Separator comma(", ");
  sql_ += "SELECT ";
  for (const ColumnFacts& column : table_.facts) {
    sql_.append(comma()).append(column.quoted_name);
  }
  sql_ += " FROM ";
}

void StatementWriter::SelectForUpdate(std::span<const Value> keys) {
  SelectAll();
  if (MatchedKey(shape_)) {
    TableByKey();
  } else {
    sql_ += table_.quoted_name;
  }
  WhereKeys(keys, keys.size() / shape_.Width());
  sql_ += " FOR UPDATE";
}

void StatementWriter::Select(std::span<const Value> key) {
  SelectAll();
  sql_ += table_.quoted_name;
  for (std::size_t place = 0; place < key.size(); ++place) {
    sql_.append(place == 0 ? " WHERE " : " AND ").append(NameOf(shape_.match[place].index));
    sql_ += " = ";
    Sought(shape_.match[place], key[place]);
  }
}

void StatementWriter::Match(std::span<const Value> row) {
  Separator conjunction(" AND ");
  for (std::size_t place = 0; place < shape_.match.size(); ++place) {
    sql_ += conjunction();
    Compare(shape_.match[place], row[place], !shape_.match_whole_row);
  }
  sql_ += conjunction.IsUnused() ? "TRUE" : "";
}

void StatementWriter::MatchAsExpected(std::span<const Value> row) {
  Match(row);
  std::size_t place = shape_.match.size() + shape_.assign.size();
  for (const WrittenColumn& column : shape_.expect) {
    sql_ += " AND ";
    Compare(column, row[place++], false);
  }
}

const std::string& StatementWriter::NameOf(std::size_t column) const {
  return table_.facts[column].quoted_name;
}

std::span<const Value> StatementWriter::RowAt(std::span<const Value> values,
                                              std::size_t row) const {
  return values.subspan(row * shape_.Width(), shape_.Width());
}

// The mode is set for the one statement, so that no failure can leave the session lax.
void StatementWriter::Verb(std::string_view verb) {
  if (!is_lax_) {
    sql_.append(verb) += ' ';
    return;
  }
  blank_labels_ = 0;
  if (table_.is_mariadb) {
    sql_ += fmt::format("SET STATEMENT sql_mode = '{}' FOR {} ", kLaxMode, verb);
  } else {
    sql_ += fmt::format("{} /*+ SET_VAR(sql_mode = '{}') */ ", verb, kLaxMode);
  }
}

void StatementWriter::Stored(const WrittenColumn& column, const Value& value) {
  const TargetColumn& target = table_.columns[column.index];
  const std::size_t start = sql_.size();
  const Misfit misfit = AppendValue(sql_, value, target, table_.facts[column.index]);
  InReadersZone(start, target);
  if (blank_labels_ && IsBlankLabel(table_, column, value)) {
    ++*blank_labels_;
  } else if (misfit && !refused_) {
    refused_ = {.message = fmt::format("column {} of type {} cannot take this value: {}",
                                       target.name, target.type.native, misfit.reason),
                .sql_state = std::string(misfit.sql_state)};
  }
}

// No row has a value that its column cannot take, though the server would find one nearly like it.
void StatementWriter::Sought(const WrittenColumn& column, const Value& value) {
  const TargetColumn& target = table_.columns[column.index];
  const ColumnFacts& facts = table_.facts[column.index];
  std::string_view text = value.Text();
  if (facts.kind == ColumnFacts::Kind::kChar) {
    text = WithoutTrailingSpaces(text);
  }
  const std::size_t start = sql_.size();
  // An ENUM may hold the empty text that stands for a bad label.
  const bool is_blank_label = text.empty() && facts.kind == ColumnFacts::Kind::kEnum;
  if (AppendValue(sql_, Value(text), target, facts) && !is_blank_label && !is_for_reader_) {
    sql_.resize(start);
    sql_ += "NULL";
  }
  InReadersZone(start, target);
}

void StatementWriter::InReadersZone(std::size_t start, const TargetColumn& column) {
  if (is_for_reader_ && column.type.logical == LogicalType::kTimestampTz &&
      sql_.compare(start, 5, "'0000") != 0) {
    sql_.insert(start, "CONVERT_TZ(").append(", '+00:00', @@time_zone)");
  }
}

// By the column's own equality, which an index can serve; and then by bytes, where that equality
// is loose and is not a key's.
void StatementWriter::Compare(const WrittenColumn& column, const Value& value, bool finds_by_key) {
  const std::string& name = NameOf(column.index);
  if (!value.HasText()) {
    // IS NULL would also find a zero date.
    sql_.append(name).append(" <=> NULL");
    return;
  }
  const TargetColumn& target = table_.columns[column.index];
  if (target.type.logical == LogicalType::kJson) {
    sql_ += fmt::format("CAST({} AS BINARY) = CAST(CAST(", name);
    Sought(column, value);
    sql_ += " AS JSON) AS BINARY)";
    return;
  }
  sql_.append(name).append(" = ");
  Sought(column, value);
  const bool is_key = table_.facts[column.index].in_unique_key && finds_by_key;
  if (target.type.logical == LogicalType::kText && !target.compares_exactly && !is_key) {
    sql_ += fmt::format(" AND CAST(CONVERT({} USING utf8mb4) AS BINARY) = ", name);
    Sought(column, value);
  }
}

void StatementWriter::InsertRows(std::span<const Value> values, std::size_t rows, bool as_select) {
  const std::vector<sql::InsertedValue> inserted = sql::InsertedValues(shape_);
  Verb("INSERT");
  sql_.append("INTO ").append(table_.quoted_name).append(" (");
  Separator between_names(", ");
  for (const sql::InsertedValue& value : inserted) {
    sql_.append(between_names()).append(NameOf(value.column.index));
  }
  for (const ComputedColumn& column : shape_.computed) {
    sql_.append(between_names()).append(NameOf(column.index));
  }
  sql_ += as_select ? ") SELECT " : ") VALUES (";
  for (std::size_t row = 0; row < rows; ++row) {
    sql_ += row == 0 ? "" : "), (";
    const std::span<const Value> given = RowAt(values, row);
    Separator comma(", ");
    for (const sql::InsertedValue& value : inserted) {
      sql_ += comma();
      Stored(value.column, given[value.place]);
    }
    for (const ComputedColumn& column : shape_.computed) {
      sql_.append(comma()).append(sql::Bracketed(column));
    }
  }
  sql_ += as_select ? "" : ")";
}

void StatementWriter::OnDuplicate() {
  sql_ += table_.has_row_aliases ? " AS trailgate_row" : "";
  sql_ += " ON DUPLICATE KEY UPDATE ";
  Separator comma(", ");
  for (const WrittenColumn& column : shape_.assign) {
    const std::string& name = NameOf(column.index);
    sql_ += table_.has_row_aliases ? fmt::format("{0}{1} = trailgate_row.{1}", comma(), name)
                                   : fmt::format("{0}{1} = VALUES({1})", comma(), name);
  }
  for (const std::size_t column : shape_.unchanged) {
    if (table_.facts[column].follows_clock) {
      sql_ += fmt::format(", {0} = {1}.{0}", NameOf(column), table_.quoted_name);
    }
  }
}

// Setting a column to itself keeps ON UPDATE CURRENT_TIMESTAMP away from it.
void StatementWriter::FixedAssignments(bool is_first) {
  Separator comma(", ", is_first);
  for (const ComputedColumn& column : shape_.computed) {
    sql_ += fmt::format("{}{} = {}", comma(), NameOf(column.index), sql::Bracketed(column));
  }
  for (const std::size_t column : shape_.unchanged) {
    if (table_.facts[column].follows_clock) {
      sql_ += fmt::format("{0}{1} = {1}", comma(), NameOf(column));
    }
  }
  if (comma.IsUnused()) {
    const auto stored = std::ranges::find(table_.columns, false, &TargetColumn::generated);
    sql_ += fmt::format("{0} = {0}", NameOf(stored - table_.columns.begin()));
  }
}

void StatementWriter::UpdateByCase(std::span<const Value> values, std::size_t rows) {
  sql_ += "UPDATE ";
  TableByKey();
  sql_ += " SET ";
  const bool has_one_part = shape_.match.size() == 1;
  Separator comma(", ");
  std::size_t place = shape_.match.size();
  for (const WrittenColumn& column : shape_.assign) {
    sql_.append(comma()).append(NameOf(column.index)).append(" = CASE ");
    sql_ += has_one_part ? NameOf(shape_.match[0].index) : "";
    for (std::size_t row = 0; row < rows; ++row) {
      const std::span<const Value> given = RowAt(values, row);
      sql_ += " WHEN ";
      if (has_one_part) {
        Sought(shape_.match[0], given[0]);
      } else {
        Match(given);
      }
      sql_ += " THEN ";
      Stored(column, given[place]);
    }
    sql_ += " END";
    ++place;
  }
  FixedAssignments(comma.IsUnused());
  WhereKeys(values, rows);
}

void StatementWriter::WhereKeys(std::span<const Value> values, std::size_t rows) {
  sql_ += " WHERE ";
  if (shape_.match.size() > 1 || !shape_.expect.empty()) {
    for (std::size_t row = 0; row < rows; ++row) {
      sql_ += row == 0 ? "" : " OR ";
      MatchAsExpected(RowAt(values, row));
    }
    return;
  }
  sql_.append(NameOf(shape_.match[0].index)).append(" IN (");
  for (std::size_t row = 0; row < rows; ++row) {
    sql_ += row == 0 ? "" : ", ";
    Sought(shape_.match[0], RowAt(values, row)[0]);
  }
  sql_ += ')';
}

// A scan of a small table would wait for rows that the other connection has locked.
void StatementWriter::TableByKey() {
  sql_ += fmt::format("{} FORCE INDEX ({})", table_.quoted_name,
                      table_.index_names[MatchedKey(shape_).value_or(0)]);
}

void StatementWriter::OneRow(std::span<const Value> row) {
  if (shape_.operation == Operation::kDelete) {
    sql_.append("DELETE FROM ").append(table_.quoted_name);
  } else {
    Verb("UPDATE");
    sql_.append(table_.quoted_name).append(" SET ");
    Separator comma(", ");
    std::size_t place = shape_.match.size();
    for (const WrittenColumn& column : shape_.assign) {
      sql_.append(comma()).append(NameOf(column.index)).append(" = ");
      Stored(column, row[place++]);
    }
    FixedAssignments(comma.IsUnused());
  }
  sql_ += " WHERE ";
  MatchAsExpected(row);
  sql_ += shape_.match_whole_row ? " LIMIT 1" : "";
}

}  // namespace trailgate::mysql
