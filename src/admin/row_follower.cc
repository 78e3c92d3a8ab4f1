#include "admin/row_follower.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "model/identifying_columns.h"
#include "model/marked_value.h"
#include "model/number_text.h"

namespace trailgate {
namespace {

// They travel in the cursor. Only a key that is used again and again gives more than one.
constexpr std::size_t kMostLaterKeys = 32;

// People write 7.5 for 7.50, a UUID in capitals, and a char(n) without its blanks.
bool IsSpellingOf(const std::string& typed, std::string_view stored, const ColumnType& type) {
  if (typed == stored) {
    return true;
  }
  const auto [logical, text] = ReadMark(stored).value_or(MarkedValue{type.logical, stored});
  switch (logical) {
    case LogicalType::kInteger:
    case LogicalType::kDecimal:
    case LogicalType::kFloat32:
    case LogicalType::kFloat64: {
      const std::optional<NumberText> number = ParseNumber(typed);
      return typed == text || (number && number == ParseNumber(text));
    }
    case LogicalType::kUuid:
    case LogicalType::kBinary:
      return EqualsIgnoreCase(typed, text);
    case LogicalType::kBoolean:
      return EqualsIgnoreCase(typed, text == "t" ? "true" : "false");
    default:
      return type.padded ? WithoutTrailingSpaces(typed) == WithoutTrailingSpaces(text)
                         : typed == text;
  }
}

}  // namespace

bool RowFollower::IsItsTable(const TableSchema& schema) const {
  const std::string& typed = query_.table;
  const TableName& name = schema.table.name;
  if (typed == ToString(name) || typed == ToString(TableName{.name = name.name})) {
    return true;
  }
  if (typed == Quoted(name.name, '"') || typed == name.schema + '.' + Quoted(name.name, '"') ||
      typed == Quoted(name.schema, '"') + '.' + Quoted(name.name, '"')) {
    return true;
  }
  return !schema.table.shadowed && (EqualsIgnoreCase(typed, name.name) ||
                                    EqualsIgnoreCase(typed, name.schema + '.' + name.name));
}

bool RowFollower::Takes(const TrailChange& change) {
  if (change.kind == ChangeKind::kDdl) {
    return false;
  }
  if (change.schema != schema_.get()) {
    Meet(*change.schema);
  }
  if (columns_.empty()) {
    return false;
  }
  if (change.kind != ChangeKind::kTruncate) {
    return columns_.size() == query_.key.size() && TakesRow(change);
  }
  if (change.partition.empty()) {
    memory_.later_keys.clear();
  }
  return true;
}

void RowFollower::RequireQueryFitted() const {
  if (memory_.table.empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("the trail holds no change of a table {}", query_.table),
                "VIEW TRAIL lists the tables that it has");
  }
  if (!memory_.has_key_fitted) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("a row of {} is found by ({})", query_.table,
                            fmt::join(memory_.other_key, ", ")),
                "give one value for each of those columns, in that order");
  }
}

void RowFollower::Meet(const TableSchema& schema) {
  schema_ = schema.shared_from_this();
  columns_.clear();
  if (!IsItsTable(schema)) {
    return;
  }
  // Their rows would pass for one.
  const std::string table = ToString(schema.table.name);
  if (!memory_.table.empty() && memory_.table != table) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} may mean {} or {}", query_.table, memory_.table, table),
                "give the schema too; put both parts in double quotes if only their case differs");
  }
  memory_.table = table;
  columns_ = IdentifyingColumns(schema);
  if (columns_.size() == query_.key.size()) {
    memory_.has_key_fitted = true;
    return;
  }
  memory_.other_key.clear();
  for (const std::size_t index : columns_) {
    memory_.other_key.push_back(schema.columns[index].name);
  }
}

bool RowFollower::Has(std::span<const Value> image, const RowKey& key) const {
  if (image.empty() || key.size() != columns_.size()) {
    return false;
  }
  for (std::size_t part = 0; part < key.size(); ++part) {
    const Value& value = image[columns_[part]];
    const std::optional<std::string>& wanted = key[part];
    const ColumnType& type = schema_->columns[columns_[part]].type;
    if (wanted ? !value.HasText() || !IsSpellingOf(*wanted, value.Text(), type) : !value.IsNull()) {
      return false;
    }
  }
  return true;
}

bool RowFollower::TakesRow(const TrailChange& change) {
  // An update that keeps its key may have no image from before.
  const std::span<const Value> old_image = change.before.empty() ? change.after : change.before;
  const bool had_later_key =
      std::erase_if(memory_.later_keys, [&](const RowKey& key) { return Has(old_image, key); }) > 0;
  if (!had_later_key && !Has(old_image, query_.key)) {
    return Has(change.after, query_.key);
  }
  if (change.after.empty() || Has(change.after, query_.key)) {
    return true;
  }
  if (memory_.later_keys.size() == kMostLaterKeys) {
    memory_.later_keys.erase(memory_.later_keys.begin());
  }
  RowKey& key = memory_.later_keys.emplace_back();
  for (const std::size_t index : columns_) {
    const Value& value = change.after[index].IsAbsent() ? old_image[index] : change.after[index];
    key.push_back(value.HasText() ? std::optional(std::string(value.Text())) : std::nullopt);
  }
  return true;
}

}  // namespace trailgate
