#include "connectors/mysql/capture/unkept_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "connectors/mysql/capture/catalog_outline.h"
#include "connectors/mysql/catalog.h"

namespace trailgate::mysql {
namespace {

struct DoubtedKey {
  TableName child;
  // Among the child's keys, where it stays until one is dropped.
  std::size_t place = 0;
};

bool MayLoseKeys(const Ddl& change, const LiveServer& server) {
  return server.IsMariaDb() && change.new_name && change.operation == "ALTER";
}

bool IsAllInnoDb(Connection& connection, const std::string& database) {
  SourceCatalog catalog(connection);
  return std::ranges::all_of(catalog.TablesIn(database), [](const auto& entry) {
    return entry.second.is_innodb || !entry.second.holds_data;
  });
}

// Empty if the catalog does not show the child.
std::optional<bool> IsInCatalog(const DoubtedKey& doubted, const ddl::Outline& outline,
                                Connection& connection) {
  const ddl::OutlineTable* const child = outline.Find(doubted.child);
  if (child == nullptr || doubted.place >= child->keys.size() ||
      ShowCreateTableIfVisible(connection, doubted.child).empty()) {
    return std::nullopt;
  }
  const ddl::OutlineKey& key = child->keys[doubted.place];
  const auto is_alike = [&](const ddl::OutlineKey& other) {
    return ddl::AreSameNames(other.columns, key.columns) &&
           EqualsIgnoreCase(other.parent.name, key.parent.name);
  };
  return std::ranges::count_if(ReadForeignKeys(connection, doubted.child), is_alike) >=
         std::ranges::count_if(child->keys, is_alike);
}

void AddKeysAround(const TableName& table, const ddl::Outline& outline,
                   std::vector<DoubtedKey>& keys) {
  for (const auto& [schema, database] : outline.Databases()) {
    for (const auto& [name, child] : database.tables) {
      for (std::size_t place = 0; place < child.keys.size(); ++place) {
        if (TableName{schema, name} == table || child.keys[place].parent == table) {
          keys.push_back({{schema, name}, place});
        }
      }
    }
  }
}

// Reading ahead is dear, so what the catalog bears out as it stands is not doubted.
std::vector<DoubtedKey> FindDoubted(std::span<const Ddl> changes, const ddl::Outline& outline,
                                    Connection& connection, const LiveServer& server) {
  std::vector<DoubtedKey> keys;
  if (changes.empty()) {
    return keys;
  }
  // A statement's rename is its last change.
  const Ddl& last = changes.back();
  const TableName& table = last.new_name ? last.new_name->name : last.table.name;
  const bool may_lose = MayLoseKeys(last, server);
  const bool adds = std::ranges::any_of(
      changes, [](const Ddl& change) { return change.Has(SchemaChange::Kind::kAddForeignKey); });
  if (may_lose || adds) {
    AddKeysAround(table, outline, keys);
  }
  std::erase_if(keys, [&](const DoubtedKey& key) {
    if (!may_lose && key.child != table) {
      return true;
    }
    const std::optional<bool> is_there = IsInCatalog(key, outline, connection);
    return is_there ? *is_there : !may_lose && IsAllInnoDb(connection, table.schema);
  });
  return keys;
}

// The key as it is named after `later`. Empty if one of them could have removed it.
std::optional<DoubtedKey> FollowKey(DoubtedKey key, TableName parent, const LaterChanges& later,
                                    const LiveServer& server) {
  using enum SchemaChange::Kind;
  for (const auto& [csn, change] : later) {
    const bool is_of_child = change.table.name == key.child;
    const bool is_of_parent = change.table.name == parent;
    if ((is_of_child && (change.Has(kDropTable) || change.Has(kDropConstraint))) ||
        ((is_of_child || is_of_parent) && MayLoseKeys(change, server))) {
      return std::nullopt;
    }
    if (change.new_name) {
      key.child = is_of_child ? change.new_name->name : key.child;
      parent = is_of_parent ? change.new_name->name : parent;
    }
  }
  return key;
}

}  // namespace

std::vector<std::string> DropsOfUnkeptKeys(std::span<const Ddl> changes,
                                           const ddl::Outline& outline,
                                           const binlog::LogPosition& position,
                                           Connection& connection, LiveServer& server) {
  constexpr int kMostTries = 3;
  const std::vector<DoubtedKey> doubted = FindDoubted(changes, outline, connection, server);
  for (int tries = 0; tries < kMostTries && !doubted.empty(); ++tries) {
    ddl::Outline present = outline;
    const LaterChanges later = ReadLater(position, connection, server, present);
    std::vector<std::string> drops;
    for (const DoubtedKey& one : doubted) {
      const ddl::OutlineKey& key = outline.Find(one.child)->keys[one.place];
      const std::optional<DoubtedKey> now = FollowKey(one, key.parent, later, server);
      if (now && !IsInCatalog(*now, present, connection).value_or(true)) {
        drops.push_back(fmt::format("ALTER TABLE {} DROP FOREIGN KEY {}", Identifier(one.child),
                                    Identifier(key.name)));
      }
    }
    // The catalog proves nothing if more DDL has come meanwhile.
    present = outline;
    if (drops.empty() || ReadLater(position, connection, server, present).size() == later.size()) {
      return drops;
    }
  }
  return {};
}

}  // namespace trailgate::mysql
