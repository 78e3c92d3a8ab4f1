#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/sql/dialect.h"
#include "connectors/sql/present_table.h"
#include "db/schema_writer.h"

namespace trailgate::sql {

// What the neutral changes of one Ddl come to on a target's table. They take effect in this order:
// drops, renames, new and changed columns, new keys. It points into the PresentTable.
struct Alteration {
  struct Column {
    // Null if it is added.
    const PresentTable::Column* was = nullptr;
    bool retypes = false;
    bool sets_default = false;
    std::optional<std::string> old_rows;
    // The type that it is to have, in the target's words.
    std::string type_sql;
  };

  struct Rename {
    std::string from;
    std::string to;
  };

  struct RenamedIndex {
    const PresentTable::Part* index = nullptr;
    // As the source has it.
    std::string new_name;
  };

  // Under the source's name and dialect, as a TableMaker would be given it. Of indexes and foreign
  // keys it has only the new ones, and those point at the target's tables.
  TableDefinition after;
  // One for each column of `after`.
  std::vector<Column> columns;
  // There are rows that an added or retyped column must be right for.
  bool has_rows = false;
  bool adds_primary_key = false;
  // Plain ones, under the target's names: those that stay, and those that are dropped and made
  // again without a column.
  std::vector<TableDefinition::Index> kept_indexes;
  std::vector<TableDefinition::Index> remade_indexes;
  std::vector<RenamedIndex> renamed_indexes;

  std::vector<std::string> dropped_columns;
  std::vector<const PresentTable::Part*> dropped_parts;
  std::vector<const PresentTable::Link*> dropped_links;
  // Empty unless the table is renamed.
  std::optional<TableName> new_name;

  // Where the column that had this name is now. Empty if it is dropped.
  [[nodiscard]] std::optional<std::size_t> PlaceOf(const std::string& old_name) const;
  [[nodiscard]] std::vector<Rename> RenamedColumns() const;
  // An added column, with the value of the old rows as its default.
  [[nodiscard]] TableDefinition::Column Filled(std::size_t column) const;
};

// A table that is to be made is an alteration of one without columns. Throws ChangeRefused.
[[nodiscard]] Alteration PlanAlteration(const SchemaWriter::Job& job,
                                        std::span<const SchemaChange> changes,
                                        const PresentTable& table, Dialect to);

// Renames that can be made one by one, and come to the same as all of these at once.
[[nodiscard]] std::vector<Alteration::Rename> OneByOne(std::vector<Alteration::Rename> renames);

}  // namespace trailgate::sql
