#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/table_definition.h"

namespace trailgate {

// One step of a schema change, in terms that any engine can follow.
struct SchemaChange {
  // Trails store these numbers. Each comment names the members that count.
  enum class Kind : std::uint8_t {
    // Its columns, keys and indexes are the changes that follow.
    kCreateTable = 1,
    // An empty table made like `other`.
    kCreateLike = 2,
    kDropTable = 3,
    // To Ddl::new_name.
    kRenameTable = 4,
    // `column`, `old_rows`.
    kAddColumn = 5,
    // `name`.
    kDropColumn = 6,
    // `name`, `new_name`. All renames of one Ddl take effect at once, so two may swap.
    kRenameColumn = 7,
    // These three have `column`, under its new name. It may be as they say already.
    kRetypeColumn = 8,
    kSetDefault = 9,
    kSetNullable = 10,
    // `columns`.
    kAddPrimaryKey = 11,
    kDropPrimaryKey = 12,
    // `name`, `columns`, `unique`.
    kAddIndex = 13,
    // `name`, and `columns` if the source knows them.
    kDropIndex = 14,
    // `name`, `new_name`.
    kRenameIndex = 15,
    // `name`, `columns`, `other`, `other_columns`, `on_delete`, `on_update`.
    kAddForeignKey = 16,
    // `name`. A foreign key, or one whose kind the source does not know.
    kDropConstraint = 17,
    // `name` says what, such as "check positive_total". Another engine's copy does without it.
    kUnportable = 18,
    // `name` says what. Another engine's copy would be wrong without it.
    kUntranslatable = 19,
  };
  static constexpr Kind kLastKind = Kind::kUntranslatable;

  Kind kind = Kind::kUnportable;
  std::string name;
  std::string new_name;
  TableDefinition::Column column;
  // The canonical text that the table's rows now have in the new column, unless that is NULL.
  std::optional<std::string> old_rows;
  std::vector<std::string> columns;
  bool unique = false;
  // Index into Ddl::others.
  std::size_t other = 0;
  std::vector<std::string> other_columns;
  TableDefinition::ForeignKey::Action on_delete{};
  TableDefinition::ForeignKey::Action on_update{};
};

// Where a schema change was made, whatever its table has been called on the way since.
struct DdlSource {
  // As in DatabaseProfile, when the change was captured. Empty if that is not known.
  std::string identity;
  // The name under which that database keeps its log for the Extract.
  std::string registration;
  TableName table;
  // Empty unless the change renames the table.
  TableName new_name;
};

// In model/table_notice.h.
struct TableNotice;

// What one statement did to one table. A statement that changed several gives one of these for
// each, in an order in which they can be carried out.
struct Ddl {
  // Whether the statement changed the table's rows in a way that neither the log nor `changes`
  // gives. Trails store these numbers.
  enum class Rewrite : std::uint8_t {
    kNone = 0,
    // Running `native` on a copy does the same to its rows.
    kUnlessNative = 1,
    kAlways = 2,
  };

  // How a statement marks its comments and quoted text. Trails store these numbers.
  enum class Quoting : std::uint8_t {
    // Comments nest, "x" is a name, and $$x$$ and E'\'' are texts.
    kStandard = 0,
    // # starts a comment, `x` is a name, and "x" and '\'' are texts.
    kBackticks = 1,
  };

  // For filters and reports, in upper case: CREATE, ALTER, DROP or RENAME, and what the statement
  // names: TABLE, INDEX, TYPE...
  std::string operation;
  std::string object_type;
  // The index or type, if that is what it names.
  TableName object;
  // This statement alone, for filters and reports. It is never run.
  std::string statement;
  Quoting quoting = Quoting::kStandard;
  // Empty if the source does not record it.
  std::string user;
  // As in RowRecord.
  std::string via;
  // As in CaptureOrigin.
  std::string site;

  // A partition's changes come under the name that its rows have.
  ListedTable table;
  std::optional<ListedTable> new_name;
  // The trail has no rows under the name in `table`, or will have none under `new_name`.
  bool from_uncaptured = false;
  bool to_uncaptured = false;
  // The trail has rows for it that the source's table lacks, so no copy may lose any by it.
  bool has_other_rows = false;
  // The tables that it points at or is made like. One that the trail lacks has an empty name.
  std::vector<ListedTable> others;
  std::vector<SchemaChange> changes;
  Rewrite rewrite = Rewrite::kNone;
  // That rewrite takes rows away, and leaves the others as they were.
  bool only_removes_rows = false;

  Dialect dialect{};
  // In place of `changes`, the exact change for a plain copy in the same engine. Only that engine's
  // connector can read it. It refers to tables by their place above, and so survives mapping.
  std::string native;
  // If set, no target may follow it, and this says why.
  std::string why_refused;
  DdlSource made_at;
  // If set, it is no statement, and only this and `table` count.
  std::shared_ptr<const TableNotice> notice;

  [[nodiscard]] bool Has(SchemaChange::Kind kind) const {
    return std::ranges::find(changes, kind, &SchemaChange::kind) != changes.end();
  }
  [[nodiscard]] bool CreatesTable() const {
    return Has(SchemaChange::Kind::kCreateTable) || Has(SchemaChange::Kind::kCreateLike);
  }
};

}  // namespace trailgate
