#include "connectors/mysql/ddl/outline.h"

#include <algorithm>

namespace trailgate::mysql::ddl {
namespace {

void ApplyRenames(const Renames& renames, std::string& column) {
  const auto found = std::ranges::find_if(
      renames, [&](const auto& rename) { return EqualsIgnoreCase(rename.first, column); });
  if (found != renames.end()) {
    column = found->second;
  }
}

void ApplyRenames(const Renames& renames, std::vector<std::string>& columns) {
  for (std::string& column : columns) {
    ApplyRenames(renames, column);
  }
}

void VisitKeysTo(const TableName& parent, std::map<std::string, OutlineDatabase>& databases,
                 std::set<TableName>& changed, const auto& change) {
  for (auto& [schema, database] : databases) {
    for (auto& [name, table] : database.tables) {
      for (OutlineKey& key : table.keys) {
        if (key.parent == parent) {
          change(key);
          changed.insert({schema, name});
        }
      }
    }
  }
}

}  // namespace

void OutlineTable::ForgetDetails() {
  is_detailed = false;
  columns.clear();
  indexes.clear();
}

const OutlineDatabase* Outline::FindDatabase(const std::string& name) const {
  const auto found = databases_.find(name);
  return found == databases_.end() ? nullptr : &found->second;
}

const OutlineTable* Outline::Find(const TableName& name) const {
  const OutlineDatabase* const database = FindDatabase(name.schema);
  if (database == nullptr) {
    return nullptr;
  }
  const auto found = database->tables.find(name.name);
  return found == database->tables.end() ? nullptr : &found->second;
}

bool Outline::SurelyHas(const TableName& name) const {
  const OutlineTable* const table = Find(name);
  return table != nullptr && table->holds_data &&
         (table->is_detailed || databases_.at(name.schema).is_exact);
}

bool Outline::SurelyLacks(const TableName& name) const {
  const OutlineDatabase* const database = FindDatabase(name.schema);
  return database != nullptr && database->is_exact && !database->tables.contains(name.name);
}

void Outline::PutDatabase(const std::string& name, OutlineDatabase database) {
  const auto [entry, is_new] = databases_.try_emplace(name);
  OutlineDatabase& old = entry->second;
  if (is_new || old.collation != database.collation || old.is_exact != database.is_exact ||
      old.lacks_keys_until != database.lacks_keys_until) {
    changed_.insert({name, ""});
  }
  for (const auto& [table, outline] : old.tables) {
    if (!database.tables.contains(table)) {
      changed_.insert({name, table});
    }
  }
  for (const auto& [table, outline] : database.tables) {
    if (const auto had = old.tables.find(table);
        had == old.tables.end() || had->second != outline) {
      changed_.insert({name, table});
    }
  }
  old = std::move(database);
}

void Outline::EraseDatabase(const std::string& name) {
  PutDatabase(name, {});
  databases_.erase(name);
  changed_.insert({name, ""});
}

void Outline::Put(const TableName& name, OutlineTable table) {
  if (const auto found = databases_.find(name.schema); found != databases_.end()) {
    found->second.tables[name.name] = std::move(table);
    changed_.insert(name);
  }
}

void Outline::Erase(const TableName& name) {
  if (const auto found = databases_.find(name.schema); found != databases_.end()) {
    found->second.tables.erase(name.name);
    changed_.insert(name);
  }
}

void Outline::Rename(const TableName& from, const TableName& to) {
  const OutlineTable* const found = Find(from);
  OutlineTable table = found != nullptr ? *found : OutlineTable();
  // InnoDB renames those that look as if it had named them.
  for (OutlineKey& key : table.keys) {
    if (key.name.starts_with(from.name + "_ibfk_")) {
      key.name.replace(0, from.name.size(), to.name);
    }
  }
  table.hidden_from.clear();
  Erase(from);
  Put(to, std::move(table));
  VisitKeysTo(from, databases_, changed_, [&](OutlineKey& key) { key.parent = to; });
}

void Outline::RenameColumns(const TableName& name, const Renames& renames) {
  if (renames.empty()) {
    return;
  }
  if (const OutlineTable* const found = Find(name)) {
    OutlineTable table = *found;
    for (OutlineColumn& column : table.columns) {
      ApplyRenames(renames, column.name);
    }
    for (OutlineIndex& index : table.indexes) {
      ApplyRenames(renames, index.columns);
    }
    for (OutlineKey& key : table.keys) {
      ApplyRenames(renames, key.columns);
    }
    Put(name, std::move(table));
  }
  VisitKeysTo(name, databases_, changed_,
              [&](OutlineKey& key) { ApplyRenames(renames, key.parent_columns); });
}

bool AreSameNames(const std::vector<std::string>& left, const std::vector<std::string>& right) {
  return std::ranges::equal(left, right, EqualsIgnoreCase);
}

}  // namespace trailgate::mysql::ddl
