#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "connectors/mysql/binlog/event.h"
#include "connectors/mysql/binlog/value_reader.h"
#include "model/record.h"

namespace trailgate::mysql::binlog {

// Some of the rows that one statement changed in one table.
class RowsEvent {
 public:
  explicit RowsEvent(const Event& event);

  [[nodiscard]] std::uint64_t TableId() const { return table_id_; }
  [[nodiscard]] bool EndsStatement() const;
  [[nodiscard]] bool HasForeignKeysOff() const;

  // Before the rest: checks it against its table, and unpacks it into `buffer` if it must.
  void Open(const TableCodec& table, std::string& buffer);

  // A bit for each column whose old value it holds. Empty if it holds all, or is an insert.
  [[nodiscard]] std::string_view PartialOldColumns() const;

  [[nodiscard]] bool AtEnd() const { return rows_.AtEnd(); }

  // Its schema is left for the caller to set.
  [[nodiscard]] RowRecord Next(ValueReader& values, Storage& storage);

 private:
  // Which columns the images of one side hold.
  struct Presence {
    std::string_view bitmap;
    std::size_t count = 0;
  };

  [[nodiscard]] Presence ReadPresence();
  [[nodiscard]] std::string_view ReadChangedJsonBitmap();
  std::span<Value> ReadImage(const Presence& present, std::span<const Value> before,
                             ValueReader& values, Storage& storage);

  EventType type_;
  Operation operation_ = Operation::kUpdate;
  Bytes rows_;
  std::uint64_t table_id_;
  std::uint64_t flags_;
  const TableCodec* table_ = nullptr;
  Presence first_;
  Presence second_;
};

}  // namespace trailgate::mysql::binlog
