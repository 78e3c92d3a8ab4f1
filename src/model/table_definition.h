#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/column_type.h"
#include "model/table_name.h"

namespace trailgate {

// Whose spelling a native type is. Only connectors know its values.
enum class Dialect : std::uint8_t;

// What it takes to make a table like a source's. Any engine can read this much; a connector derives
// from it to keep all that its own engine can carry over.
struct TableDefinition {
  struct Default {
    enum class Kind : std::uint8_t { kNone, kValue, kCurrentTime };

    Kind kind = Kind::kNone;
    // Of kValue: its canonical text.
    std::string text;
  };

  struct Column {
    std::string name;
    // With no native name, each engine chooses a type that holds every value of the logical one.
    ColumnType type;
    bool nullable = true;
    Default default_value;
    // An insert that leaves it out gets the next number. One that gives a number keeps it.
    bool auto_increment = false;
    // The source computes it. In another engine it is an ordinary column.
    bool generated = false;
  };

  // On whole columns, and over all rows.
  struct Index {
    // May be empty, and need not be unique beyond its table.
    std::string name;
    std::vector<std::size_t> columns;
    bool unique = false;
  };

  struct ForeignKey {
    enum class Action : std::uint8_t { kNoAction, kRestrict, kCascade, kSetNull, kSetDefault };

    // May be empty, and need not be unique beyond its table.
    std::string name;
    std::vector<std::size_t> columns;
    // As the source names them.
    TableName parent;
    std::vector<std::string> parent_columns;
    Action on_delete = Action::kNoAction;
    Action on_update = Action::kNoAction;
  };

  virtual ~TableDefinition() = default;

  // The names and types of the columns alone, which all take NULL. The caller may add, drop and
  // rename columns, and set a key and indexes.
  [[nodiscard]] virtual std::shared_ptr<TableDefinition> Loosened() const;

  // Whether TableMaker::AddForeignKeys() may have work to do for it.
  [[nodiscard]] virtual bool HasLinks() const { return !foreign_keys.empty(); }

  TableName name;
  Dialect dialect{};
  // It came from Loosened(), and so is no copy of the table that it names.
  bool is_loosened = false;
  // Those that the log carries, which a generated column may not be.
  std::vector<Column> columns;
  // Here and in the two below, columns are given as indexes into `columns`.
  std::vector<std::size_t> primary_key;
  std::vector<Index> indexes;
  std::vector<ForeignKey> foreign_keys;
  // What a copy in another engine lacks, such as "check positive_total".
  std::vector<std::string> unportable;
};

// Objects of one kind that a copy will lack.
struct NotCarried {
  // In the plural, such as "views".
  std::string kind;
  std::vector<std::string> names;
  // A command that carries them over, without any password; or else advice.
  std::string remedy;
};

}  // namespace trailgate
