#include "process/imagined_tables.h"

#include <algorithm>
#include <utility>

namespace trailgate {
namespace {

std::optional<std::size_t> PlaceOfColumn(const TargetTable& table, const std::string& name) {
  return FindName({name, true}, NamesOf(table.columns));
}

void ImagineDrop(TargetTable& table, std::size_t dropped) {
  table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(dropped));
  std::erase_if(table.unique_keys,
                [&](const auto& key) { return std::ranges::count(key, dropped) > 0; });
  for (std::vector<std::size_t>& key : table.unique_keys) {
    for (std::size_t& column : key) {
      column -= column > dropped ? 1 : 0;
    }
  }
}

// A change's other columns have their new names, and renames take effect at once.
void ImagineDropsAndRenames(TargetTable& table, const Ddl& ddl) {
  for (const SchemaChange& change : ddl.changes) {
    const std::optional<std::size_t> place = PlaceOfColumn(table, change.name);
    if (change.kind == SchemaChange::Kind::kDropColumn && place) {
      ImagineDrop(table, *place);
    }
  }
  const TargetTable before = table;
  for (const SchemaChange& change : ddl.changes) {
    const std::optional<std::size_t> place = PlaceOfColumn(before, change.name);
    if (change.kind == SchemaChange::Kind::kRenameColumn && place) {
      table.columns[*place].name = change.new_name;
    }
  }
}

void ImaginePrimaryKey(TargetTable& table, const std::vector<std::string>& names) {
  std::vector<std::size_t> key;
  for (const std::string& name : names) {
    if (const std::optional<std::size_t> place = PlaceOfColumn(table, name)) {
      key.push_back(*place);
    }
  }
  if (!key.empty()) {
    table.unique_keys.insert(table.unique_keys.begin(), std::move(key));
  }
}

void ImagineChange(TargetTable& table, const SchemaChange& change) {
  using enum SchemaChange::Kind;
  const TableDefinition::Column& column = change.column;
  const std::optional<std::size_t> place = PlaceOfColumn(table, column.name);
  if (change.kind == kAddColumn && !place) {
    table.columns.push_back({column.name, column.type, column.nullable});
  } else if (change.kind == kRetypeColumn && place) {
    table.columns[*place].type = column.type;
  } else if (change.kind == kSetNullable && place) {
    table.columns[*place].nullable = column.nullable;
  } else if (change.kind == kAddPrimaryKey) {
    ImaginePrimaryKey(table, change.columns);
  } else if (change.kind == kDropPrimaryKey && !table.unique_keys.empty()) {
    table.unique_keys.erase(table.unique_keys.begin());
  }
}

}  // namespace

std::vector<ListedTable> ImaginedTables::ListTables() {
  std::vector<ListedTable> tables = real_.ListTables();
  std::erase_if(tables, [&](const ListedTable& table) { return IsImagined(table.name); });
  for (const auto& [name, table] : open_) {
    if (table != nullptr) {
      tables.push_back({name, NameToMake({.table = {name.name, true}}).schema == name.schema});
    }
  }
  return tables;
}

std::shared_ptr<const TargetTable> ImaginedTables::DescribeTable(const TableName& name) {
  const auto found = open_.find(name);
  return found != open_.end() && found->second != nullptr ? found->second
                                                          : real_.DescribeTable(name);
}

void ImaginedTables::Imagine(const Ddl& ddl) {
  using enum SchemaChange::Kind;
  TargetTable table = Copy(ddl.table.name);
  if (const auto like = std::ranges::find(ddl.changes, kCreateLike, &SchemaChange::kind);
      like != ddl.changes.end()) {
    table = Copy(ddl.others.at(like->other).name);
  }
  if (ddl.Has(kDropTable) || (table.columns.empty() && !ddl.Has(kCreateTable))) {
    open_[ddl.table.name] = nullptr;
    return;
  }
  ImagineDropsAndRenames(table, ddl);
  for (const SchemaChange& change : ddl.changes) {
    ImagineChange(table, change);
  }
  table.name = ddl.Has(kRenameTable) ? ddl.new_name.value_or(ddl.table).name : ddl.table.name;
  open_[ddl.table.name] = nullptr;
  open_[table.name] = std::make_shared<const TargetTable>(table);
}

TargetTable ImaginedTables::Copy(const TableName& name) {
  const std::vector<ListedTable> tables = ListTables();
  if (std::ranges::find(tables, name, &ListedTable::name) == tables.end()) {
    return {};
  }
  return *DescribeTable(name);
}

}  // namespace trailgate
