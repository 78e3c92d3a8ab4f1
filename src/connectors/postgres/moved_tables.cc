#include "connectors/postgres/moved_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.h"

namespace trailgate::postgres {
namespace {

// Some applications make and drop tables all day.
constexpr std::size_t kMostVacatedNames = 10'000;

const SourceTable* TableCalled(const TableDirectory& directory, const TableName& name) {
  const auto found = std::ranges::find_if(
      directory.Tables(), [&](const auto& entry) { return entry.second.listed.name == name; });
  return found == directory.Tables().end() ? nullptr : &found->second;
}

// It is common to make a partition as an empty table of its own, which must not cost a load.
bool HadRowsWhenAttached(Connection& connection, const SourceTable& table) {
  const Result older =
      connection.Try(fmt::format(R"(SELECT FROM pg_inherits h, {}{} t WHERE h.inhrelid = $1 AND CASE
                       WHEN t.xmin = h.xmin THEN t.cmin::text::bigint < h.cmin::text::bigint
                       ELSE age(t.xmin) NOT BETWEEN 0 AND age(h.xmin) END LIMIT 1)",
                                 table.partitioned ? "" : "ONLY ", Identifier(table.listed.name)),
                     {std::to_string(table.id)});
  older.ThrowIfTransient();
  return older.Failed() ? !table.born_as_partition : !older.Empty();
}

}  // namespace

std::map<Oid, CaptureStart> StartsOfMovedTables(Connection& connection,
                                                const TableDirectory& directory,
                                                const TableSelection& selection,
                                                const std::map<Oid, CaptureStart>& starts) {
  std::map<Oid, CaptureStart> moved;
  for (const auto& [id, start] : starts) {
    const SourceTable* const table = directory.Find(id);
    if (table == nullptr || directory.Lineage(*table).back()->listed.name == start.root) {
      continue;
    }
    const SourceTable* const successor = TableCalled(directory, start.root);
    const Placement placement = directory.Place(*table, selection);
    // The earlier changes of a detached partition are placed by its record.
    const bool is_detached = table->parent == 0 && successor != nullptr && successor->partitioned;
    const bool is_attached = successor == table;
    // One that has given its name to another may get it back.
    const bool matters = is_attached ? placement.Selected() && placement.root != table
                                     : placement.Selected() || successor != nullptr;
    if (is_detached || !matters) {
      continue;
    }
    const bool had_rows = !is_attached || HadRowsWhenAttached(connection, *table);
    const Result now = connection.Execute("SELECT pg_current_wal_insert_lsn() AS lsn");
    moved[id] = {.root = directory.Lineage(*table).back()->listed.name,
                 .lsn = ParseLsn(now.First().Text("lsn")),
                 .had_rows = had_rows};
  }
  return moved;
}

void NameWatch::Restore(const nlohmann::json& state) {
  names_.holders = state.value("holders", names_.holders);
  names_.carriers = state.value("carriers", names_.carriers);
}

void NameWatch::Save(nlohmann::json& state) const {
  state["holders"] = names_.holders;
  state["carriers"] = names_.carriers;
}

// A name that is new has no target, or one that somebody has just made for it.
std::vector<UnloggedChange> NameWatch::Look(const TableDirectory& directory,
                                            const TableSelection& selection) {
  next_ = {};
  if (names_.holders.size() < names_.carriers.size() + kMostVacatedNames) {
    next_.holders = names_.holders;
  }
  std::vector<UnloggedChange> changes;
  for (const auto& [id, table] : directory.Tables()) {
    const SourceTable* const root = directory.Place(table, selection).root;
    if (root == nullptr) {
      continue;
    }
    const std::string name = ToHex(Identifier(root->listed.name));
    next_.holders[name] = root->id;
    next_.carriers[id] = name;
    const auto holder = names_.holders.find(name);
    const auto carrier = names_.carriers.find(id);
    const bool was_selected = carrier != names_.carriers.end();
    if (holder == names_.holders.end() || (was_selected && carrier->second == name)) {
      continue;
    }
    if (holder->second != root->id) {
      changes.push_back({id, {TableSign::Kind::kReplaced}, root->altered_by});
    } else if (root == &table ? was_selected : HadRowsWhenAttached(connection_, table)) {
      changes.push_back({id, {TableSign::Kind::kGainedRows}, table.altered_by});
    }
  }
  FindLostPartitions(directory, changes);
  return changes;
}

void NameWatch::FindLostPartitions(const TableDirectory& directory,
                                   std::vector<UnloggedChange>& changes) const {
  for (const auto& [id, name] : names_.carriers) {
    const auto holder = next_.holders.find(name);
    const SourceTable* const root =
        holder == next_.holders.end() ? nullptr : directory.Find(holder->second);
    if (root == nullptr || !root->partitioned || ToHex(Identifier(root->listed.name)) != name ||
        !next_.carriers.contains(root->id)) {
      continue;
    }
    const auto earlier = names_.holders.find(name);
    const bool is_replaced = earlier != names_.holders.end() && earlier->second != root->id;
    const SourceTable* const table = directory.Find(id);
    if (!is_replaced &&
        (table == nullptr || std::ranges::count(directory.Lineage(*table), root) == 0)) {
      changes.push_back({root->id, {TableSign::Kind::kLostRows}});
    }
  }
}

bool NameWatch::Settle() {
  const bool has_news = next_ != names_;
  names_ = std::move(next_);
  return has_news;
}

void FormerPartitionWatch::Restore(const nlohmann::json& state) {
  if (state.contains("former_partitions")) {
    known_ = state.at("former_partitions").get<std::set<Oid>>();
  }
}

void FormerPartitionWatch::Save(nlohmann::json& state) const {
  if (known_) {
    state["former_partitions"] = *known_;
  }
}

std::vector<UnloggedChange> FormerPartitionWatch::Look(const TableDirectory& directory,
                                                       const TableSelection& selection,
                                                       const std::map<Oid, CaptureStart>& starts) {
  std::map<TableName, const SourceTable*> roots;
  for (const auto& [id, table] : directory.Tables()) {
    if (table.partitioned) {
      roots[table.listed.name] = &table;
    }
  }
  next_.clear();
  std::vector<UnloggedChange> changes;
  for (const auto& [id, start] : starts) {
    const SourceTable* const table = directory.Find(id);
    const auto root = roots.find(start.root);
    const bool is_apart =
        table == nullptr || (table->parent == 0 && table->listed.name != start.root);
    if (root == roots.end()) {
      continue;
    }
    const bool is_root_selected = directory.Place(*root->second, selection).Selected();
    // Nothing is lost when an excluded partition goes.
    if (is_apart || (is_root_selected && !directory.Place(*table, selection).Selected())) {
      next_.insert(id);
    }
    if (is_apart && known_ && !known_->contains(id) && is_root_selected) {
      changes.push_back({root->second->id, {TableSign::Kind::kLostRows}});
    }
  }
  return changes;
}

bool FormerPartitionWatch::Settle() {
  return std::exchange(known_, next_) != next_;
}

}  // namespace trailgate::postgres
