#include "connectors/mysql/binlog/rows_event.h"

#include <algorithm>

#include "connectors/mysql/binlog/compression.h"

namespace trailgate::mysql::binlog {
namespace {

constexpr std::uint64_t kEndsStatementFlag = 1;
constexpr std::uint64_t kForeignKeysOffFlag = 2;

bool IsBetween(EventType type, EventType first, EventType last) {
  return type >= first && type <= last;
}

}  // namespace

RowsEvent::RowsEvent(const Event& event)
    : type_(event.type), rows_(event.Body()), table_id_(rows_.Little(6)), flags_(rows_.Little(2)) {
  using enum EventType;
  if (type_ == kInsertV1 || type_ == kInsert || type_ == kCompressedInsertV1 ||
      type_ == kCompressedInsert) {
    operation_ = Operation::kInsert;
  } else if (type_ == kDeleteV1 || type_ == kDelete || type_ == kCompressedDeleteV1 ||
             type_ == kCompressedDelete) {
    operation_ = Operation::kDelete;
  }
}

bool RowsEvent::EndsStatement() const {
  return (flags_ & kEndsStatementFlag) != 0;
}

bool RowsEvent::HasForeignKeysOff() const {
  return (flags_ & kForeignKeysOffFlag) != 0;
}

void RowsEvent::Open(const TableCodec& table, std::string& buffer) {
  using enum EventType;
  table_ = &table;
  if (!IsBetween(type_, kInsertV1, kDeleteV1) &&
      !IsBetween(type_, kCompressedInsertV1, kCompressedDeleteV1)) {
    // Notes on partitions, whose length counts itself.
    rows_.Take(rows_.Little(2) - 2);
  }
  if (rows_.Packed() != table.columns.size()) {
    ThrowMalformed("rows that are not as wide as their table");
  }
  first_ = ReadPresence();
  if (operation_ == Operation::kUpdate) {
    second_ = ReadPresence();
  }
  if (type_ >= kCompressedInsertV1) {
    rows_ = Bytes(InflateEvent(rows_.Rest(), buffer));
  }
  if (first_.count == 0) {
    // Such rows take no bytes, so not even their number is known.
    throw Error(
        ErrorCode::kNotSupported,
        "a row of " + ToString(table.schema->table.name) + " was logged with none of its columns",
        "have every session use binlog_row_image = FULL; then load the table anew");
  }
}

std::string_view RowsEvent::PartialOldColumns() const {
  const bool is_partial = operation_ != Operation::kInsert && first_.count < table_->columns.size();
  return is_partial ? first_.bitmap : std::string_view();
}

RowRecord RowsEvent::Next(ValueReader& values, Storage& storage) {
  const std::size_t width = table_->schema->columns.size();
  RowRecord row{.operation = operation_};
  const std::span<const Value> first = ReadImage(first_, {}, values, storage);
  (operation_ == Operation::kInsert ? row.after : row.before) = first.first(width);
  if (operation_ == Operation::kUpdate) {
    row.after = ReadImage(second_, first, values, storage).first(width);
  }
  return row;
}

RowsEvent::Presence RowsEvent::ReadPresence() {
  Presence present{rows_.Take(BitmapBytes(table_->columns.size()))};
  for (std::size_t index = 0; index < table_->columns.size(); ++index) {
    present.count += HasBit(present.bitmap, index) ? 1 : 0;
  }
  return present;
}

// A bit for each JSON column of the table, whether or not the image holds it.
std::string_view RowsEvent::ReadChangedJsonBitmap() {
  constexpr std::uint64_t kPartialJsonOption = 1;
  if (type_ != EventType::kPartialUpdate || (rows_.Packed() & kPartialJsonOption) == 0) {
    return {};
  }
  return rows_.Take(
      BitmapBytes(std::ranges::count(table_->columns, StoredType::kJson, &ColumnCodec::type)));
}

// `before` is given for an update's new image, where a column that is left out has not changed.
std::span<Value> RowsEvent::ReadImage(const Presence& present, std::span<const Value> before,
                                      ValueReader& values, Storage& storage) {
  const std::string_view changed_json =
      before.empty() ? std::string_view() : ReadChangedJsonBitmap();
  const std::string_view nulls = rows_.Take(BitmapBytes(present.count));
  const std::span<Value> image = storage.AllocateArray<Value>(table_->columns.size());
  std::size_t next_null = 0;
  std::size_t next_json = 0;
  for (std::size_t index = 0; index < image.size(); ++index) {
    const ColumnCodec& column = table_->columns[index];
    const bool is_difference = column.type == StoredType::kJson && !changed_json.empty() &&
                               HasBit(changed_json, next_json++);
    if (!HasBit(present.bitmap, index)) {
      image[index] = before.empty() ? Value() : before[index];
    } else if (HasBit(nulls, next_null++)) {
      image[index] = Value::Null();
    } else if (is_difference) {
      image[index] = values.ReadChanged(column, rows_, before[index]);
    } else {
      image[index] = values.Read(column, rows_);
    }
  }
  return image;
}

}  // namespace trailgate::mysql::binlog
