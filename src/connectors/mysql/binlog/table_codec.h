#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "connectors/mysql/binlog/charset.h"
#include "connectors/mysql/binlog/table_map.h"
#include "model/schema.h"

namespace trailgate::mysql::binlog {

// What the bytes of a string are.
enum class Content : std::uint8_t { kBytes, kText, kUuid, kAddress };

// How to read one column's values. Its labels are in UTF-8.
struct ColumnCodec : LoggedColumn {
  Content content = Content::kBytes;
  const Charset* charset = nullptr;
};

struct TableCodec {
  // Those of the schema, then any that only the server uses.
  std::vector<ColumnCodec> columns;
  std::shared_ptr<const TableSchema> schema;
};

// What the log leaves unsaid of a table.
struct TableFacts {
  ListedTable listed;
  bool is_mariadb = false;
  // The catalog's types, by column. One is used only where it is a way to read the very type that
  // the log names: MariaDB logs UUID as BINARY(16), and none logs the 1 of TINYINT(1).
  std::map<std::string, std::string> declared_types;
  std::vector<UnloggedCascade> cascades;
  // The result outlives the codec.
  std::function<const Charset&(std::uint32_t collation)> charset_of;
};

[[nodiscard]] TableCodec MakeCodec(const LoggedTable& table, const TableFacts& facts);

}  // namespace trailgate::mysql::binlog
