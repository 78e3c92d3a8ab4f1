#include "connectors/sql/alteration.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/sql/object_names.h"
#include "connectors/sql/part_finder.h"
#include "connectors/sql/refusals.h"

namespace trailgate::sql {
namespace {

class AlterationPlanner {
 public:
  AlterationPlanner(const SchemaWriter::Job& job, const PresentTable& table, Dialect to)
      : job_(job), table_(table), to_(to), finder_(table, SourceName(), job.ddl.dialect, to) {}

  Alteration Plan(std::span<const SchemaChange> changes) {
    made_.after.name = SourceName();
    made_.after.dialect = job_.ddl.dialect;
    for (const SchemaChange& change : changes) {
      Remove(change);
    }
    KeepColumns(changes);
    for (const SchemaChange& change : changes) {
      Reshape(change);
    }
    for (const Part& part : table_.parts) {
      KeepPart(part);
    }
    for (const PresentTable::Link& link : table_.links) {
      if ((link.table == table_.name && LosesOneOf(link.columns)) ||
          (link.parent == table_.name && LosesOneOf(link.parent_columns))) {
        AddOnce(made_.dropped_links, &link);
      }
    }
    for (const SchemaChange& change : changes) {
      Constrain(change);
    }
    return std::move(made_);
  }

 private:
  using enum SchemaChange::Kind;
  using Part = PresentTable::Part;

  template <typename Item>
  static void AddOnce(std::vector<const Item*>& items, const Item* item) {
    if (item != nullptr && std::ranges::count(items, item) == 0) {
      items.push_back(item);
    }
  }

  [[nodiscard]] const TableName& SourceName() const {
    return job_.source.name.empty() ? job_.ddl.table.name : job_.source;
  }

  template <typename Named>
  [[nodiscard]] std::size_t Require(const std::string& name,
                                    const std::vector<Named>& columns) const {
    if (const std::optional<std::size_t> place = FindName({name, true}, NamesOf(columns))) {
      return *place;
    }
    throw ChangeRefused("42703", fmt::format("it has no column {}", name));
  }

  [[nodiscard]] std::vector<std::size_t> Places(const std::vector<std::string>& names) const {
    std::vector<std::size_t> places;
    places.reserve(names.size());
    for (const std::string& name : names) {
      places.push_back(Require(name, made_.after.columns));
    }
    return places;
  }

  [[nodiscard]] bool LosesOneOf(const std::vector<std::string>& columns) const {
    return std::ranges::find_first_of(columns, made_.dropped_columns) != columns.end();
  }

  [[nodiscard]] bool Stays(const Part& part) const {
    return std::ranges::count(made_.dropped_parts, &part) == 0;
  }

  void Remove(const SchemaChange& change) {
    if (change.kind == kDropColumn) {
      made_.dropped_columns.push_back(table_.columns[Require(change.name, table_.columns)].name);
    } else if (change.kind == kDropPrimaryKey) {
      const auto key = std::ranges::find(table_.parts, Part::Kind::kPrimaryKey, &Part::kind);
      AddOnce(made_.dropped_parts, key == table_.parts.end() ? nullptr : &*key);
    } else if (change.kind == kDropConstraint && finder_.FindLink(change) != nullptr) {
      AddOnce(made_.dropped_links, finder_.FindLink(change));
    } else if (change.kind == kDropIndex || change.kind == kDropConstraint) {
      AddOnce(made_.dropped_parts, finder_.FindPart(change));
    }
  }

  void KeepColumns(std::span<const SchemaChange> changes) {
    std::vector<std::string_view> names = NamesOf(table_.columns);
    for (const SchemaChange& change : changes) {
      if (change.kind == kRenameColumn) {
        names[Require(change.name, table_.columns)] = change.new_name;
      }
    }
    for (std::size_t place = 0; place < names.size(); ++place) {
      const PresentTable::Column& was = table_.columns[place];
      if (std::ranges::count(made_.dropped_columns, was.name) == 0) {
        Append({.name = std::string(names[place]),
                .type = was.type,
                .nullable = was.nullable,
                .auto_increment = was.numbered},
               {.was = &was});
      }
    }
  }

  void Append(const TableDefinition::Column& column, Alteration::Column how) {
    const auto clashes = [&](const TableDefinition::Column& other) {
      return to_ == Dialect::kPostgres ? other.name == column.name
                                       : EqualsIgnoreCase(other.name, column.name);
    };
    if (std::ranges::any_of(made_.after.columns, clashes)) {
      throw ChangeRefused("42701", fmt::format("it has a column {} already", column.name));
    }
    made_.after.columns.push_back(column);
    made_.columns.push_back(std::move(how));
  }

  void Reshape(const SchemaChange& change) {
    const TableDefinition::Column& given = change.column;
    if (change.kind == kAddColumn) {
      Append(given, {.old_rows = OldRows(change)});
    }
    if (change.kind != kRetypeColumn && change.kind != kSetDefault && change.kind != kSetNullable) {
      return;
    }
    const std::size_t place = Require(given.name, made_.after.columns);
    TableDefinition::Column& column = made_.after.columns[place];
    Alteration::Column& how = made_.columns[place];
    if (change.kind == kSetNullable) {
      column.nullable = given.nullable;
      return;
    }
    column.type = given.type;
    if (change.kind == kSetDefault) {
      how.sets_default = true;
      column.auto_increment = given.auto_increment;
    } else {
      how.retypes = true;
      column.auto_increment &= given.type.logical == LogicalType::kInteger;
    }
    // A retype brings the default along, for when the present one does not suit the new type.
    if (change.kind == kSetDefault || !how.sets_default) {
      column.default_value = given.default_value;
    }
  }

  // As the rows themselves would arrive: CHAR loses its padding in another engine.
  [[nodiscard]] std::optional<std::string> OldRows(const SchemaChange& change) const {
    std::optional<std::string> text = change.old_rows;
    const ColumnType& type = change.column.type;
    if (text && type.padded && type.logical == LogicalType::kText && job_.ddl.dialect != to_) {
      text->erase(text->find_last_not_of(' ') + 1);
    }
    return text;
  }

  void KeepPart(const Part& part) {
    if (!Stays(part)) {
      return;
    }
    TableDefinition::Index index{.name = part.name, .unique = part.unique};
    for (const std::string& name : part.columns) {
      if (const std::optional<std::size_t> place = made_.PlaceOf(name)) {
        index.columns.push_back(*place);
      }
    }
    const bool shrinks = LosesOneOf(part.columns);
    if (shrinks) {
      made_.dropped_parts.push_back(&part);
    }
    // MySQL takes a dropped column out of an index. Others drop the index.
    if (shrinks && (job_.ddl.dialect != Dialect::kMysql || index.columns.empty())) {
      return;
    }
    if (part.kind == Part::Kind::kPrimaryKey) {
      made_.after.primary_key = index.columns;
      made_.adds_primary_key = shrinks;
    } else if (part.kind == Part::Kind::kIndex && part.is_plain) {
      (shrinks ? made_.remade_indexes : made_.kept_indexes).push_back(std::move(index));
    }
  }

  void Constrain(const SchemaChange& change) {
    if (change.kind == kAddPrimaryKey) {
      AddPrimaryKey(Places(change.columns));
    } else if (change.kind == kAddIndex) {
      const auto is_it = [&](const Part& part) {
        return Stays(part) && finder_.IsMadeBy(part, change);
      };
      if (std::ranges::none_of(table_.parts, is_it)) {
        made_.after.indexes.push_back({change.name, Places(change.columns), change.unique});
      }
    } else if (change.kind == kRenameIndex) {
      if (const Part* const index = finder_.FindPart(change); index != nullptr && Stays(*index)) {
        made_.renamed_indexes.push_back({index, change.new_name});
      }
    } else if (change.kind == kAddForeignKey) {
      AddForeignKey(change);
    } else if (change.kind == kRenameTable && job_.ddl.new_name) {
      made_.new_name = job_.ddl.new_name->name;
    }
  }

  void AddPrimaryKey(const std::vector<std::size_t>& columns) {
    if (columns == made_.after.primary_key) {
      return;
    }
    if (!made_.after.primary_key.empty() && !made_.adds_primary_key) {
      throw ChangeRefused("42P16", "it has another primary key already");
    }
    made_.after.primary_key = columns;
    made_.adds_primary_key = true;
    for (const std::size_t column : columns) {
      made_.after.columns[column].nullable = false;
    }
  }

  void AddForeignKey(const SchemaChange& change) {
    const TableName& parent = job_.ddl.others.at(change.other).name;
    if (parent.name.empty()) {
      job_.log.Warning(
          fmt::format("{} does without the foreign key {}, whose parent has no plain copy here.",
                      ToString(table_.name), change.name));
      return;
    }
    made_.after.foreign_keys.push_back({change.name, Places(change.columns), parent,
                                        change.other_columns, change.on_delete, change.on_update});
  }

  const SchemaWriter::Job& job_;
  const PresentTable& table_;
  Dialect to_;
  PartFinder finder_;
  Alteration made_;
};

}  // namespace

std::optional<std::size_t> Alteration::PlaceOf(const std::string& old_name) const {
  const auto found = std::ranges::find_if(columns, [&](const Column& column) {
    return column.was != nullptr && column.was->name == old_name;
  });
  return found == columns.end() ? std::nullopt
                                : std::optional<std::size_t>(found - columns.begin());
}

std::vector<Alteration::Rename> Alteration::RenamedColumns() const {
  std::vector<Rename> renames;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    const PresentTable::Column* const was = columns[place].was;
    if (was != nullptr && was->name != after.columns[place].name) {
      renames.push_back({was->name, after.columns[place].name});
    }
  }
  return renames;
}

TableDefinition::Column Alteration::Filled(std::size_t column) const {
  TableDefinition::Column filled = after.columns[column];
  filled.default_value = {};
  if (const std::optional<std::string>& text = columns[column].old_rows) {
    filled.default_value = {TableDefinition::Default::Kind::kValue, *text};
  }
  return filled;
}

Alteration PlanAlteration(const SchemaWriter::Job& job, std::span<const SchemaChange> changes,
                          const PresentTable& table, Dialect to) {
  return AlterationPlanner(job, table, to).Plan(changes);
}

std::vector<Alteration::Rename> OneByOne(std::vector<Alteration::Rename> renames) {
  std::vector<Alteration::Rename> last;
  for (Alteration::Rename& rename : renames) {
    const auto holds_it = [&](const Alteration::Rename& other) {
      return &other > &rename && EqualsIgnoreCase(other.from, rename.to);
    };
    if (std::ranges::any_of(renames, holds_it)) {
      last.push_back({SpareName("trailgate", rename.from), rename.to});
      rename.to = last.back().from;
    }
  }
  renames.insert(renames.end(), last.begin(), last.end());
  return renames;
}

}  // namespace trailgate::sql
