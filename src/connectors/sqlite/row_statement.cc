#include "connectors/sqlite/row_statement.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "connectors/sql/refusals.h"
#include "connectors/sqlite/row_sql.h"

namespace trailgate::sqlite {

RowStatement::RowStatement(const Database& database, std::shared_ptr<const WriteShape> shape)
    : shape_(std::move(shape)), table_(TableOf(*shape_)) {
  if (shape_->operation != Operation::kInsert) {
    update_or_delete_.emplace(database, UpdateOrDeleteSql(*shape_));
  }
  if (shape_->operation == Operation::kInsert || sql::InsertsMissingRows(*shape_)) {
    inserted_ = sql::InsertedValues(*shape_);
    insert_.emplace(database, InsertSql(*shape_));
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
    for (const WrittenColumn& column : shape_->expect) {
      values_.push_back(Convert(column, row[values_.size()]));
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

void RowStatement::RequireSameColumns(const Database& database, std::int64_t schema_version) {
  if (schema_version == checked_at_) {
    return;
  }
  if (const std::optional<std::string> column = FindChangedColumn(database, table_)) {
    throw sql::ColumnHasChanged(table_.name, *column);
  }
  checked_at_ = schema_version;
}

SqlValue RowStatement::ConvertAssigned(const WrittenColumn& column, const Value& value) const {
  // An INTEGER PRIMARY KEY would be given a number in its place.
  if (value.IsNull() && std::ranges::count(table_.primary_key, column.index) != 0) {
    throw StatementFailure(fmt::format("primary key column {} cannot be NULL",
                                       QuotedName(table_.columns[column.index].name)),
                           "23502", "give the target table the same key as the source");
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
