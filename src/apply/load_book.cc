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
    : key_(std::move(key)), loads_new_tables_(loads_new_tables), state_{{}, std::move(cut_offs)} {
  for (const TableLoad& load : loads) {
    state_.loads[load.pair] = load;
  }
}

const TableLoad* LoadBook::Find(const TablePair& pair) const {
  const auto found = state_.loads.find(pair);
  return found == state_.loads.end() ? nullptr : &found->second;
}

bool LoadBook::IsShared(const TablePair& pair) const {
  return std::ranges::any_of(state_.loads, [&](const auto& entry) {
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
  if (!committed_) {
    committed_ = state_;
  }
  target.WriteLoads(key_, ended, loads);
  for (const TablePair& pair : ended) {
    state_.loads.erase(pair);
    state_.cut_offs.pairs.erase(pair);
  }
  for (const TableLoad& load : loads) {
    state_.loads[load.pair] = load;
    state_.cut_offs.pairs[load.pair] = CutOffOf(load, loads_new_tables_);
  }
}

void LoadBook::Committed() {
  if (committed_) {
    WriteHeldTables(key_.group_name, state_.loads);
    has_news_ =
        has_news_ || std::ranges::any_of(std::views::values(state_.loads), &TableLoad::IsAwaited);
  }
  committed_.reset();
  lock_.reset();
}

void LoadBook::RolledBack() {
  if (committed_) {
    state_ = std::move(*committed_);
  }
  committed_.reset();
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
