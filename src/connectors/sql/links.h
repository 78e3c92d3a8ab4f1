#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/log.h"
#include "db/table_maker.h"

// What every TableMaker needs for foreign keys.
namespace trailgate::sql {

// Where the tables that keys point at have their copies.
class Copies {
 public:
  explicit Copies(std::span<const TablePair> copies);

  [[nodiscard]] std::optional<TableName> Of(const TableName& source,
                                            const TableMaker::NewTable& asker) const;

 private:
  std::map<TableName, TableName> targets_;
};

// " ON UPDATE ... ON DELETE ...", without what is the default.
[[nodiscard]] std::string ActionsSql(const TableDefinition::ForeignKey& key);

[[nodiscard]] bool Cascades(const TableDefinition::ForeignKey& key);

void WarnOfUncopiedParent(Log& log, const TableName& table, const TableName& parent);

// The names of those columns in double quotes, with commas between them.
[[nodiscard]] std::string QuotedColumns(std::span<const std::string> names);
[[nodiscard]] std::string QuotedColumns(const TableDefinition& table,
                                        std::span<const std::size_t> columns);

}  // namespace trailgate::sql
