#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/column_type.h"
#include "model/pattern.h"
#include "model/table_name.h"

namespace trailgate {

// The type of an array's elements, a range's bounds, or one field of a composite.
struct InnerType {
  ColumnType type;
  std::vector<InnerType> parts;
  // Empty unless it is a field's.
  std::string field;
};

struct TargetColumn {
  std::string name;
  // kOther with no limits where the engine takes any value in any column.
  ColumnType type;
  bool nullable = true;
  // The target computes it, and refuses a value.
  bool generated = false;
  // Values whose canonical texts differ are never equal, as they may be under a case-blind
  // collation or in an unconstrained decimal.
  bool compares_exactly = false;
  // An update may change it.
  bool updatable = true;
  // What it is declared to hold, where `type` cannot say.
  LogicalType declared = LogicalType::kOther;
  // Set if it compares texts as a source's Collation of this name does.
  std::string collation;
  // Two texts of printable ASCII are equal only if they differ in letter case and trailing spaces
  // alone. Nothing is known of other texts.
  bool ascii_is_plain = false;
  // One for an array or a range, and one for each field of a composite.
  std::vector<InnerType> parts;
  // Set if a user has named a kOther type, so that the name may mean another type in another
  // database: the name of the type under any domains.
  std::string underlying;

  // The type of the values that are read from it.
  [[nodiscard]] LogicalType ReadAs() const {
    return type.logical == LogicalType::kOther ? declared : type.logical;
  }
};

// A foreign key, as the table that refers sees it.
struct TargetReference {
  // Indexes into TargetTable::columns.
  std::vector<std::size_t> columns;
  TableName parent;
  std::vector<std::string> parent_columns;
};

// What Replicat must know about a target table to choose how to write to it. A connector derives
// from this to keep what its SQL needs. "Live" means that it acts on Replicat's own writes.
struct TargetTable {
  virtual ~TargetTable() = default;

  TableName name;
  // The tables of which it is a partition, however far down. Their writes can reach its rows.
  std::vector<TableName> ancestors;
  std::vector<TargetColumn> columns;
  // Column sets that are unique at every moment and in all rows; the primary key comes first.
  std::vector<std::vector<std::size_t>> unique_keys;
  // Partial, computed and deferrable unique indexes, and exclusion constraints.
  bool has_other_unique_rules = false;
  // From this table or to it.
  bool has_live_foreign_keys = false;
  // Those of them that lead from this table. Only a target that has peers need list them.
  std::vector<TargetReference> references;
  // Triggers or rules, which may read and write anything.
  bool has_live_triggers = false;
  // Their text shows that they use nothing but the row that they are given.
  bool triggers_keep_to_their_row = false;
  // Something beyond a column's type, NOT NULL and uniqueness can refuse a value: a CHECK, a
  // domain, an enum, partition bounds, a generated column, a computed index, row security.
  bool has_value_rules = false;
  // It is only a name for messages, which carry all that is known of the old row.
  bool is_published = false;
};

class Publisher;

class Catalog {
 public:
  virtual ~Catalog() = default;

  // Set if it takes each change as a message. It then lists no tables, and takes any name.
  [[nodiscard]] virtual Publisher* AsPublisher() { return nullptr; }

  // An engine without schemas lists its tables with an empty one.
  [[nodiscard]] virtual std::vector<ListedTable> ListTables() = 0;

  // How it would store a new table of this name, which has no wildcard.
  [[nodiscard]] virtual TableName NameToMake(const TablePattern& name) {
    return {Folded(name.schema), Folded(name.table)};
  }

  // Throws kPermissionDenied if writing to it would repeat the work of the source's triggers or
  // cascades, and the login may not turn them off.
  [[nodiscard]] virtual std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) = 0;

  // Describes two or more distinct tables, if that costs less than one by one. It may leave any
  // out, and does so where DescribeTable() would refuse one.
  [[nodiscard]] virtual std::vector<std::shared_ptr<const TargetTable>> DescribeTogether(
      std::span<const TableName> /*names*/) {
    return {};
  }
};

}  // namespace trailgate
