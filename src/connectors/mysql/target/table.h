#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "connectors/mysql/target/column_watch.h"
#include "db/indexed_table.h"

namespace trailgate::mysql {

// Replicat's sessions set it, so that a trigger can tell their writes from others.
inline constexpr std::string_view kReplicatVariable = "@trailgate_replicat";

// What the statements for a column need.
struct ColumnFacts {
  enum class Kind : std::uint8_t { kPlain, kChar, kLongText, kEnum, kSet, kYear };

  std::string quoted_name;
  Kind kind = Kind::kPlain;
  // Of kEnum and kSet. Empty if the catalog cannot spell them all.
  std::vector<std::string> labels;
  // Of kEnum: the empty text is no label, and so is what a lax session stores for a bad one.
  bool has_blank = false;
  // Of kLongText.
  std::uint64_t most_bytes = 0;
  bool is_utf8 = false;
  // ON UPDATE CURRENT_TIMESTAMP.
  bool follows_clock = false;
  bool in_unique_key = false;
};

struct MySqlTable : IndexedTable {
  std::string quoted_name;
  std::vector<ColumnFacts> facts;
  ColumnWatch watch;
  // Of the indexes behind `unique_keys`.
  std::vector<std::string> index_names;
  // The server keeps each row's history, and counts those rows too.
  bool is_versioned = false;
  // It takes INSERT ... AS name, and warns of the older VALUES(column).
  bool has_row_aliases = false;
  bool is_mariadb = false;
};

[[nodiscard]] inline const MySqlTable& AsMySqlTable(const TargetTable& table) {
  return dynamic_cast<const MySqlTable&>(table);
}

// Throws if it has no transactions, or has triggers that would repeat the source's work.
[[nodiscard]] std::shared_ptr<const MySqlTable> DescribeTargetTable(Connection& connection,
                                                                    const TableName& name);

// The statement that lets this login keep the table up.
[[nodiscard]] std::string WriterGrant(Connection& connection, const TableName& table);

}  // namespace trailgate::mysql
