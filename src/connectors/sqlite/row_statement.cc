#include "connectors/sqlite/row_statement.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "connectors/sql/computed.h"

namespace trailgate::sqlite {
namespace {

// "a", "b"
std::string ColumnList(const SqliteTable& table, const std::vector<WrittenColumn>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const WrittenColumn& column : columns) {
    names.push_back(QuotedName(table.columns[column.index].name));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

// ?1, ?2
std::string ParameterList(std::size_t skipped, std::size_t count, std::string_view suffix = "") {
  std::vector<std::string> parameters;
  for (std::size_t i = 1; i <= count; ++i) {
    parameters.push_back(fmt::format("?{}{}", skipped + i, suffix));
  }
  return fmt::to_string(fmt::join(parameters, ", "));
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

// Row values, because a chain of ANDs would be too deep an expression for a wide table.
std::string Condition(const SqliteTable& table, const WriteShape& shape) {
  const auto compare = [&](std::string_view collation) {
    return shape.match.empty() ? "true"
                               : fmt::format("({}) IS ({})", ColumnList(table, shape.match),
                                             ParameterList(0, shape.match.size(), collation));
  };
  if (!shape.match_whole_row) {
    return compare("");
  }
  // The first comparison can use an index in the column's own collation.
  return fmt::format("({0}) = (SELECT {0} FROM {1} WHERE {2} AND {3} LIMIT 1)", RowLocator(table),
                     QuotedName(table.name.name), compare(""), compare(" COLLATE BINARY"));
}

// Two lists: the columns that a statement gives values to, and those values.
struct Assignments {
  std::string columns;
  std::string values;
};

Assignments AssignmentsOf(const SqliteTable& table, const WriteShape& shape,
                          std::vector<WrittenColumn> columns, std::size_t skipped_parameters) {
  std::string values = ParameterList(skipped_parameters, columns.size());
  for (const ComputedColumn& column : shape.computed) {
    values += (columns.empty() ? "" : ", ") + sql::Bracketed(column);
    columns.push_back({column.index});
  }
  return {ColumnList(table, columns), values};
}

// OR ABORT overrides a table's ON CONFLICT clauses, which would drop or replace rows in silence.
std::string InsertSql(const SqliteTable& table, const WriteShape& shape,
                      const std::vector<sql::InsertedValue>& inserted) {
  std::vector<WrittenColumn> supplied(inserted.size());
  std::ranges::transform(inserted, supplied.begin(), &sql::InsertedValue::column);
  const std::string name = QuotedName(table.name.name);
  const auto [columns, values] = AssignmentsOf(table, shape, std::move(supplied), 0);
  return columns.empty()
             ? fmt::format("INSERT OR ABORT INTO {} DEFAULT VALUES", name)
             : fmt::format("INSERT OR ABORT INTO {} ({}) VALUES ({})", name, columns, values);
}

std::string UpdateOrDeleteSql(const SqliteTable& table, const WriteShape& shape) {
  const std::string name = QuotedName(table.name.name);
  const std::string condition = Condition(table, shape);
  if (shape.operation == Operation::kDelete) {
    return fmt::format("DELETE FROM {} WHERE {}", name, condition);
  }
  const auto [columns, values] = AssignmentsOf(table, shape, shape.assign, shape.match.size());
  if (columns.empty()) {
    return fmt::format("SELECT 1 FROM {} WHERE {}", name, condition);
  }
  return fmt::format("UPDATE OR ABORT {} SET ({}) = ({}) WHERE {}", name, columns, values,
                     condition);
}

}  // namespace

RowStatement::RowStatement(const Database& database, std::shared_ptr<const WriteShape> shape)
    : shape_(std::move(shape)), table_(dynamic_cast<const SqliteTable&>(*shape_->table)) {
  if (shape_->operation != Operation::kInsert) {
    update_or_delete_.emplace(database, UpdateOrDeleteSql(table_, *shape_));
  }
  if (shape_->operation == Operation::kInsert || sql::InsertsMissingRows(*shape_)) {
    inserted_ = sql::InsertedValues(*shape_);
    insert_.emplace(database, InsertSql(table_, *shape_, inserted_));
  }
}

std::int64_t RowStatement::Run(std::span<const Value> row) {
  std::int64_t touched = 0;
  if (update_or_delete_) {
    values_.clear();
    for (const WrittenColumn& column : shape_->match) {
      values_.push_back(Convert(column, row[values_.size()]));
    }
    for (const WrittenColumn& column : shape_->assign) {
      values_.push_back(ConvertAssigned(column, row[values_.size()]));
    }
    touched = update_or_delete_->Run(values_);
  }
  if (insert_ && touched == 0) {
    values_.clear();
    for (const sql::InsertedValue& value : inserted_) {
      values_.push_back(ConvertAssigned(value.column, row[value.place]));
    }
    touched = insert_->Run(values_);
  }
  values_.clear();
  return touched;
}

SqlValue RowStatement::ConvertAssigned(const WrittenColumn& column, const Value& value) const {
  // An INTEGER PRIMARY KEY would be given a number in its place.
  if (value.IsNull() && std::ranges::count(table_.primary_key, column.index) != 0) {
    throw Error(ErrorCode::kRowRefused,
                fmt::format("primary key column {} cannot be NULL",
                            QuotedName(table_.columns[column.index].name)),
                "give the target table the same key as the source");
  }
  return Convert(column, value);
}

SqlValue RowStatement::Convert(const WrittenColumn& column, const Value& value) const {
  if (!value.HasText()) {
    return {};
  }
  std::optional<SqlValue> stored =
      StoredValue(value.Text(), column.supplied_as, table_.affinities[column.index]);
  if (!stored) {
    const TargetColumn& target = table_.columns[column.index];
    throw Error(ErrorCode::kRowRefused,
                fmt::format("column {}, declared {}, would alter the value",
                            QuotedName(target.name), target.type.native),
                fmt::format("declare column {} as TEXT", QuotedName(target.name)));
  }
  return std::move(*stored);
}

}  // namespace trailgate::sqlite
