#include "connectors/postgres/ddl/neutral_changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/portable.h"

namespace trailgate::postgres {
namespace {

// With no columns if it is absent, or is not logged.
TableDefinition PortableColumnOf(const Fields& fields, const TableChange& change) {
  TableDefinition table;
  if (!fields.empty()) {
    AddPortableColumn(ResultRow(fields), static_cast<int>(change.Facts().Integer("version")),
                      table);
  }
  return table;
}

class NeutralList {
 public:
  explicit NeutralList(const TableChange& change) : change_(change) {
    for (const CatalogPart* const column : change.Own("column")) {
      for (const auto& [fields, table] :
           {std::pair(&column->before, &before_), std::pair(&column->after, &after_)}) {
        std::ranges::copy(PortableColumnOf(*fields, change).columns,
                          std::back_inserter(table->columns));
      }
    }
  }

  std::vector<SchemaChange> Build() {
    const CatalogPart& table = change_.Table();
    if (table.IsRemoved()) {
      return {{.kind = Kind::kDropTable}};
    }
    if (table.IsAdded()) {
      changes_.push_back({.kind = Kind::kCreateTable});
    }
    for (const CatalogPart& part : change_.parts) {
      Add(part);
    }
    if (table.Stays() && NameIn(table.before) != NameIn(table.after)) {
      changes_.push_back({.kind = Kind::kRenameTable});
    }
    constexpr std::array kOrder = {
        Kind::kCreateTable, Kind::kDropConstraint, Kind::kDropIndex,    Kind::kDropPrimaryKey,
        Kind::kDropColumn,  Kind::kRenameColumn,   Kind::kRetypeColumn, Kind::kAddColumn,
        Kind::kSetDefault,  Kind::kSetNullable,    Kind::kRenameIndex,  Kind::kAddPrimaryKey,
        Kind::kAddIndex,    Kind::kAddForeignKey,  Kind::kUnportable,   Kind::kRenameTable};
    std::ranges::stable_sort(changes_, {}, [&](const SchemaChange& one) {
      return std::ranges::find(kOrder, one.kind) - kOrder.begin();
    });
    return std::move(changes_);
  }

 private:
  using Kind = SchemaChange::Kind;

  void Add(const CatalogPart& part) {
    const bool is_own = part.owner == change_.Subject();
    if (is_own && part.kind == "table") {
      if (part.IsAdded() && part.After().Flag("partitioned")) {
        LeaveOut({"its partitioning"});
      }
    } else if (part.kind == "column") {
      AddColumn(part);
    } else if (is_own && part.kind == "index") {
      AddIndex(part);
    } else if (is_own && part.kind == "key") {
      AddKey(part);
    } else if (part.kind == "table") {
      Mention(part, "partition");
    } else if (part.kind == "parent") {
      Mention(part, "its inheritance from");
    } else if (part.kind == "check" || part.kind == "key" ||
               (part.kind == "index" && (part.Stays() || !IsInheritedIndex(part)))) {
      Mention(part, part.kind);
    }
  }

  static bool IsInheritedIndex(const CatalogPart& index) {
    return index.before.contains("parent") || index.after.contains("parent");
  }

  void LeaveOut(const std::vector<std::string>& things) {
    for (const std::string& thing : things) {
      changes_.push_back({.kind = Kind::kUnportable, .name = thing});
    }
  }

  // If it has changed in a way that only `native` can follow.
  void Mention(const CatalogPart& part, std::string_view what) {
    const char* const field = NameField(part);
    const bool is_renamed = part.kind != "parent" && part.Changes(field);
    const bool has_moved = part.kind == "table" && part.Changes("nspname");
    if (part.IsRemoved()) {
      LeaveOut({fmt::format("the removal of {} {}", what, part.Before().Text(field))});
    } else if (part.IsAdded() || is_renamed || has_moved || part.Changes("late") ||
               part.Changes("convalidated") || part.Changes("indisvalid") ||
               part.Changes("indisclustered")) {
      LeaveOut({fmt::format("{} {}", what, part.After().Text(field))});
    }
  }

  void AddColumn(const CatalogPart& part) {
    const TableDefinition was = PortableColumnOf(part.before, change_);
    const TableDefinition now = PortableColumnOf(part.after, change_);
    if (part.IsAdded() || HasNewDefault(part)) {
      LeaveOut(now.unportable);
    }
    if (now.columns.empty() && !was.columns.empty()) {
      changes_.push_back({.kind = Kind::kDropColumn, .name = was.columns.front().name});
    } else if (now.columns.empty() && !part.IsAdded()) {
      Mention(part, "generated column");
    } else if (was.columns.empty() && !now.columns.empty()) {
      changes_.push_back({.kind = Kind::kAddColumn, .column = now.columns.front()});
      if (part.after.contains("old_rows")) {
        changes_.back().old_rows = part.after.at("old_rows");
      }
    } else if (!now.columns.empty()) {
      AlterColumn(part, was.columns.front(), now.columns.front());
    }
    constexpr std::array kDetails = {"identity",      "generation",       "sequence_id",
                                     "sequence_name", "sequence_options", "storage",
                                     "compression",   "statistics",       "options"};
    const bool is_computed = now.columns.empty() && (IsRetyped(part) || part.Changes("not_null"));
    if (is_computed || RedefinesNotNull(part) ||
        std::ranges::any_of(kDetails, [&](const char* field) { return part.Changes(field); })) {
      LeaveOut({"the settings of column " + part.After().Text("attname")});
    }
  }

  void AlterColumn(const CatalogPart& part, const TableDefinition::Column& was,
                   const TableDefinition::Column& now) {
    if (was.name != now.name) {
      changes_.push_back({.kind = Kind::kRenameColumn, .name = was.name, .new_name = now.name});
    }
    if (IsRetyped(part)) {
      changes_.push_back({.kind = Kind::kRetypeColumn, .column = now});
    }
    if ((HasNewDefault(part) && !now.generated) || was.auto_increment != now.auto_increment) {
      changes_.push_back({.kind = Kind::kSetDefault, .column = now});
    }
    if (was.nullable != now.nullable) {
      changes_.push_back({.kind = Kind::kSetNullable, .column = now});
    }
  }

  void AddIndex(const CatalogPart& part) {
    const bool is_removed = part.IsRemoved();
    const ResultRow row = is_removed ? part.Before() : part.After();
    TableDefinition table = is_removed ? before_ : after_;
    AddPortableIndex(row, table);
    SchemaChange one{.name = row.Text("relname"), .columns = ReadColumnNames(row, "columns")};
    if (!table.primary_key.empty() && !part.Stays()) {
      one.kind = is_removed ? Kind::kDropPrimaryKey : Kind::kAddPrimaryKey;
    } else if (!table.indexes.empty() && !part.Stays()) {
      one.kind = is_removed ? Kind::kDropIndex : Kind::kAddIndex;
      one.unique = table.indexes.front().unique;
    } else if (!table.indexes.empty() && part.Changes("relname")) {
      one.kind = Kind::kRenameIndex;
      one.new_name = std::exchange(one.name, part.Before().Text("relname"));
    } else {
      Mention(part, "index");
      return;
    }
    changes_.push_back(std::move(one));
    if (part.IsAdded()) {
      LeaveOut(table.unportable);
    }
  }

  // Other engines have a key from when it is validated, and can rename none.
  void AddKey(const CatalogPart& part) {
    TableDefinition was = before_;
    TableDefinition now = after_;
    if (!part.before.empty()) {
      AddPortableForeignKey(part.Before(), was);
    }
    if (!part.after.empty()) {
      AddPortableForeignKey(part.After(), now);
    }
    if (was.foreign_keys.empty() && now.foreign_keys.empty()) {
      Mention(part, "foreign key");
    }
    if (was.foreign_keys.size() == now.foreign_keys.size() && !part.Changes("conname")) {
      return;
    }
    for (const TableDefinition::ForeignKey& key : was.foreign_keys) {
      changes_.push_back({.kind = Kind::kDropConstraint, .name = key.name});
    }
    for (const TableDefinition::ForeignKey& key : now.foreign_keys) {
      changes_.push_back({.kind = Kind::kAddForeignKey,
                          .name = key.name,
                          .columns = ReadColumnNames(part.After(), "columns"),
                          .other = part.After().Id("other"),
                          .other_columns = key.parent_columns,
                          .on_delete = key.on_delete,
                          .on_update = key.on_update});
    }
  }

  const TableChange& change_;
  // Only their columns.
  TableDefinition before_;
  TableDefinition after_;
  std::vector<SchemaChange> changes_;
};

}  // namespace

std::vector<SchemaChange> NeutralChanges(const TableChange& change) {
  return NeutralList(change).Build();
}

bool IsLoggedColumn(const Fields& fields, const TableChange& change) {
  return !PortableColumnOf(fields, change).columns.empty();
}

}  // namespace trailgate::postgres
