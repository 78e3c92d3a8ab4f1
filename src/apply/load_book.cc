#include "apply/load_book.h"

#include <fcntl.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "home/held_tables.h"
#include "home/layout.h"

namespace trailgate {

LoadBook::LoadBook(CheckpointKey key, std::span<const TableLoad> loads, CutOffs cut_offs,
                   bool loads_new_tables)
    : key_(std::move(key)), loads_new_tables_(loads_new_tables), cut_offs_(std::move(cut_offs)) {
  for (const TableLoad& load : loads) {
    loads_[load.pair] = load;
  }
}

const TableLoad* LoadBook::Find(const TablePair& pair) const {
  const auto found = loads_.find(pair);
  return found == loads_.end() ? nullptr : &found->second;
}

bool LoadBook::IsShared(const TablePair& pair) const {
  return std::ranges::any_of(loads_, [&](const auto& entry) {
    return entry.first.target == pair.target && entry.first.source != pair.source;
  });
}

bool LoadBook::TryToLock() {
  if (!lock_) {
    File lock(WithFolder(LoadLockPath(key_.group_name)), O_RDWR | O_CREAT);
    if (lock.TryLock()) {
      lock_ = std::move(lock);
    }
  }
  return lock_.has_value();
}

void LoadBook::Write(Target& target, std::span<const TablePair> ended,
                     std::span<const TableLoad> loads) {
  if (ended.empty() && loads.empty()) {
    return;
  }
  if (!earlier_) {
    earlier_ = loads_;
  }
  target.WriteLoads(key_, ended, loads);
  for (const TablePair& pair : ended) {
    Forget(pair);
  }
  for (const TableLoad& load : loads) {
    Note(load);
  }
}

void LoadBook::ReadAgain(Target& target) {
  TableLoads gone = loads_;
  for (const TableLoad& load : target.ReadLoads(key_)) {
    gone.erase(load.pair);
    if (const TableLoad* const known = Find(load.pair); known == nullptr || *known != load) {
      Note(load);
    }
  }
  for (const TablePair& pair : std::views::keys(gone)) {
    Forget(pair);
  }
}

void LoadBook::Committed() {
  if (const std::optional<TableLoads> earlier = std::exchange(earlier_, std::nullopt)) {
    WriteHeldTables(key_.group_name, loads_);
    const auto is_newly_held = [&](const TableLoad& load) {
      const auto found = earlier->find(load.pair);
      const bool needs_loader =
          load.IsLeftByDdl() || (load.lacks_foreign_keys && loads_new_tables_);
      return needs_loader && (found == earlier->end() || found->second != load);
    };
    has_news_ = has_news_ || std::ranges::any_of(std::views::values(loads_), is_newly_held);
  }
  lock_.reset();
}

void LoadBook::Note(const TableLoad& load) {
  loads_[load.pair] = load;
  cut_offs_.pairs[load.pair] = CutOffOf(load, loads_new_tables_);
}

void LoadBook::Forget(const TablePair& pair) {
  loads_.erase(pair);
  cut_offs_.pairs.erase(pair);
}

bool LoadBook::TakeNews() {
  return std::exchange(has_news_, false);
}

Csn CutOffOf(const TableLoad& load, bool loads_new_tables) {
  const bool awaits_load =
      load.state != TableLoad::State::kJoined || (load.IsVacated() && loads_new_tables);
  return awaits_load ? CutOffs::kEverything : load.csn;
}

}  // namespace trailgate
