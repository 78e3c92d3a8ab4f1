#include "apply/locked_rows.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

namespace trailgate {
namespace {

// A small change may be about a large row.
constexpr std::size_t kMostLockedBytes = std::size_t{32} << 20U;

std::span<const Value> ImageWithKey(const MappedRow& row) {
  return row.operation == Operation::kInsert ? row.after : row.before;
}

}  // namespace

std::string LockedRows::Table::KeyOf(std::span<const Value> image) const {
  std::string key;
  for (const std::size_t column : layout->key) {
    const std::string part = rules->Fingerprint(column, image[column]);
    key.append(std::to_string(part.size())).append(":").append(part);
  }
  return key;
}

bool LockedRows::Want(const ConflictRules* rules, const MappedRow& row) {
  const TargetTable& target = *row.layout->table;
  Table& table = tables_[target.name];
  if (table.layout == nullptr) {
    table = {.layout = row.layout, .rules = rules};
  }
  // A trigger, or another kind of MAP, may change a row after it has been read.
  const bool is_foreign =
      table.layout != row.layout && (rules != nullptr || table.rules != nullptr);
  if (is_foreign || (has_triggers_ && rules != nullptr)) {
    return false;
  }
  has_triggers_ = has_triggers_ || target.has_live_triggers;
  ++changes_;
  if (rules != nullptr && HasWholeKey(row)) {
    table.rows.try_emplace(table.KeyOf(ImageWithKey(row)), Row{.sought = ImageWithKey(row)});
  }
  return true;
}

// If two spellings of a key are sought and one row answers to both, only a second reading shows it.
bool LockedRows::Lock(Target& target) {
  for (Table& table : tables_ | std::views::values) {
    const bool reads_twice = changes_ > 1 && !table.layout->key_is_exact;
    if (!Read(target, table) || (reads_twice && !Read(target, table))) {
      return false;
    }
  }
  return true;
}

bool LockedRows::Read(Target& target, Table& table) {
  const RowLayout& layout = *table.layout;
  std::vector<Value> keys;
  for (const auto& [key, row] : table.rows) {
    for (std::size_t part = 0; row.held.empty() && part < layout.key.size(); ++part) {
      keys.push_back(row.sought[layout.key[part]]);
    }
  }
  if (keys.empty()) {
    return true;
  }
  WriteShape search{.table = layout.table, .exact_key = layout.key_is_exact};
  for (const std::size_t column : layout.key) {
    search.match.push_back(layout.columns[column]);
  }
  bool is_as_sought = true;
  target.LockRows(search, keys, layout.columns, [&](std::span<const Value> whole) {
    if (changes_ == 1) {
      table.rows.begin()->second.held = Keep(layout, whole);
      return;
    }
    is_as_sought = is_as_sought && storage_.Bytes() < kMostLockedBytes;
    if (!is_as_sought) {
      return;
    }
    const std::span<const Value> held = Keep(layout, whole);
    const auto found = table.rows.find(table.KeyOf(held));
    is_as_sought = found != table.rows.end() && found->second.held.empty();
    if (is_as_sought) {
      found->second.held = held;
    }
  });
  return is_as_sought;
}

std::span<const Value> LockedRows::Keep(const RowLayout& layout, std::span<const Value> row) {
  const std::span<Value> image = storage_.AllocateArray<Value>(layout.columns.size());
  for (std::size_t column = 0; column < image.size(); ++column) {
    const Value& value = row[layout.columns[column].index];
    image[column] = value.HasText() ? Value(storage_.Copy(value.Text())) : value;
  }
  return image;
}

std::span<const Value> LockedRows::Find(const MappedRow& row) const {
  const Table& table = tables_.at(row.layout->table->name);
  const auto found = table.rows.find(table.KeyOf(ImageWithKey(row)));
  return found == table.rows.end() ? std::span<const Value>() : found->second.held;
}

void LockedRows::Follow(const MappedRow& row, const MappedRow& written) {
  Table& table = tables_.at(row.layout->table->name);
  const std::span<const Value> old =
      std::exchange(table.rows[table.KeyOf(ImageWithKey(row))].held, {});
  if (written.operation == Operation::kDelete) {
    return;
  }
  const std::span<Value> image = storage_.AllocateArray<Value>(written.after.size());
  for (std::size_t column = 0; column < image.size(); ++column) {
    const Value& value = written.after[column];
    image[column] = value.IsAbsent() && !old.empty() ? old[column] : value;
  }
  table.rows[table.KeyOf(image)].held = image;
}

}  // namespace trailgate
