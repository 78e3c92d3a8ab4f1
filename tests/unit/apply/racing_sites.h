#pragma once

// Sites that write one row, and judge each other's changes after random delays.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "apply/conflict_judge.h"
#include "apply/conflict_stance.h"
#include "mapping/table_map.h"
#include "support/recorded_log.h"

namespace trailgate {

struct RaceRow {
  std::int64_t version = 0;
  std::int64_t units = 0;
  std::int64_t note = 0;

  bool operator==(const RaceRow&) const = default;
};

// Empty if there is no row.
using RaceState = std::optional<RaceRow>;

// The rules of one MAP, bound to a table of RaceRow.
class RaceRules {
 public:
  explicit RaceRules(GroupSettings settings) : settings_(std::move(settings)) {
    auto target = std::make_shared<TargetTable>();
    for (const std::string name : {"id", "version", "units", "note"}) {
      source_.columns.push_back({name, {LogicalType::kInteger}, name == "id", true});
      target->columns.push_back({name, {LogicalType::kInteger}, false, false, true});
    }
    target->unique_keys = {{0}};
    map_ = std::make_unique<TableMap>(RuleContext{settings_, process_, calls_, log_},
                                      settings_.rules.front(), source_, target);
  }

  [[nodiscard]] const TableMap& Map() const { return *map_; }

 private:
  GroupSettings settings_;
  ProcessFacts process_;
  RecordedLog log_;
  SqlCalls calls_{nullptr, log_};
  TableSchema source_;
  std::unique_ptr<TableMap> map_;
};

struct RaceLayout {
  // Each Replicat's source and target.
  std::vector<std::array<std::size_t, 2>> links;
  bool ignores_replicates = false;
  bool has_echoes = true;
  // What the Replicats have learnt before the race.
  WayBack known = WayBack::kPossible;
  // After the race, changes of other rows go all the way round.
  bool has_later_traffic = false;
  // At most, while the sites go on writing.
  unsigned steps_per_link = 10;
  unsigned races = 200;
};

class RacingSites {
 public:
  using Write = std::function<void(RaceState&, std::mt19937&)>;

  // The first Replicat has the first rules, and the others the second.
  RacingSites(const RaceLayout& layout, const RaceRules& first, const RaceRules& others)
      : layout_(layout) {
    for (const auto& [from, to] : layout.links) {
      replicats_.push_back({from, to, &(replicats_.empty() ? first : others).Map(), layout.known});
      sites_.resize(std::max({sites_.size(), from + 1, to + 1}));
    }
  }

  // Goes on until the trails are quiet. Returns false if a Replicat has stopped.
  bool Race(unsigned seed, const Write& write) {
    constexpr unsigned kMostSteps = 10'000;
    std::mt19937 random(seed);
    const unsigned busy_steps = 2 + (seed % (layout_.steps_per_link * replicats_.size()));
    const unsigned odds_of_write = 2 + (seed % 3);
    for (unsigned step = 0; step < busy_steps || !IsQuiet(); ++step) {
      if (step == kMostSteps) {
        throw std::runtime_error("the trails do not go quiet: " + Story().substr(0, 2000));
      }
      if (step < busy_steps && random() % odds_of_write == 0) {
        const std::size_t site = random() % sites_.size();
        RaceState row = sites_[site].row;
        write(row, random);
        Store(site, {.after = row});
      } else if (!Step(replicats_[random() % replicats_.size()])) {
        return false;
      }
    }
    return !layout_.has_later_traffic || std::ranges::all_of(replicats_, [&](Replicat& replicat) {
      replicat.way_back = layout_.ignores_replicates ? WayBack::kMesh : replicat.way_back;
      return PassesEarlierConflicts(replicat);
    });
  }

  [[nodiscard]] bool AreEqual() const {
    return std::ranges::all_of(sites_, [&](const Site& site) { return site.row == Row(); });
  }
  [[nodiscard]] const RaceState& Row() const { return sites_.front().row; }

  [[nodiscard]] std::string Story() const {
    std::string story;
    for (const Event& event : events_) {
      story += fmt::format("\nsite {} {}{}: {} to {}", event.site, event.deed,
                           event.source ? fmt::format(" from {}", *event.source) : "",
                           Show(event.before), Show(event.after));
    }
    return story;
  }

 private:
  struct Change {
    RaceState before;
    RaceState after;
    // The sites before this one, and the stance of the Replicat that wrote it.
    std::vector<std::size_t> via;
    std::string stance;
  };

  struct Event {
    std::size_t site = 0;
    std::string_view deed;
    RaceState before;
    RaceState after;
    std::optional<std::size_t> source;
  };

  struct Site {
    RaceState row = RaceRow();
    std::vector<Change> trail;
  };

  struct Replicat {
    std::size_t from = 0;
    std::size_t to = 0;
    const TableMap* map = nullptr;
    WayBack way_back = WayBack::kPossible;
    std::size_t read = 0;
    std::string shared_stance;
    std::set<std::string> ties;
    std::set<std::uint64_t> memories;
  };

  static std::string Show(const RaceState& row) {
    return row ? fmt::format("({} {} {})", row->version, row->units, row->note) : "none";
  }

  static std::vector<Value> ImageOf(const RaceState& row, Storage& storage) {
    std::vector<Value> image;
    if (row) {
      for (const std::int64_t number : {std::int64_t{1}, row->version, row->units, row->note}) {
        image.emplace_back(storage.Copy(std::to_string(number)));
      }
    }
    return image;
  }

  static RaceState Written(const MappedRow& write, const RaceState& held) {
    if (write.after.empty()) {
      return std::nullopt;
    }
    const auto value = [&](std::size_t column, std::int64_t old) -> std::int64_t {
      const Value& given = write.after[column];
      return given.IsAbsent() ? old : std::stoll(std::string(given.Text()));
    };
    const RaceRow old = held.value_or(RaceRow());
    return RaceRow{value(1, old.version), value(2, old.units), value(3, old.note)};
  }

  [[nodiscard]] bool IsQuiet() const {
    return std::ranges::all_of(replicats_, [&](const Replicat& replicat) {
      return replicat.read == sites_[replicat.from].trail.size();
    });
  }

  void Store(std::size_t site, Change change) {
    change.before = std::exchange(sites_[site].row, change.after);
    if (change.before || change.after) {
      events_.push_back(
          {site, change.via.empty() ? "writes" : "    applies", change.before, change.after});
      sites_[site].trail.push_back(std::move(change));
    }
  }

  bool Step(Replicat& replicat) {
    if (replicat.read == sites_[replicat.from].trail.size()) {
      return true;
    }
    const Change change = sites_[replicat.from].trail[replicat.read++];
    const bool returns = std::ranges::count(change.via, replicat.to) > 0;
    const bool is_echo = returns || (layout_.ignores_replicates && !change.via.empty());
    if (is_echo && !layout_.has_echoes) {
      return true;
    }
    events_.push_back({replicat.to, is_echo ? "  reads an echo" : "  reads", change.before,
                       change.after, replicat.from});
    if (is_echo && change.via.back() == replicat.to) {
      replicat.way_back = std::max(replicat.way_back, WayBack::kPair);
      replicat.shared_stance =
          SharedStance(StanceOf(replicat.map->Conflicts()->Clauses()), change.stance);
    } else if (is_echo) {
      replicat.way_back = WayBack::kMesh;
    }
    return (!is_echo || PassesEarlierConflicts(replicat)) && Apply(replicat, change, is_echo);
  }

  // As the table of conflicts does.
  void Share(const Replicat& teller, std::uint64_t hash) {
    for (Replicat& other : replicats_) {
      if (other.to == teller.to && teller.memories.contains(hash)) {
        other.memories.insert(hash);
      }
    }
  }

  [[nodiscard]] ConflictLink LinkOf(const Replicat& replicat) const {
    return {.source = replicat.map->Source().table.name,
            .remembers = [&](std::uint64_t hash) { return replicat.memories.contains(hash); },
            .has_echoes = layout_.has_echoes,
            .is_mesh = replicat.way_back == WayBack::kMesh};
  }

  [[nodiscard]] bool PassesEarlierConflicts(const Replicat& replicat) const try {
    CheckEarlierConflicts(LinkOf(replicat), replicat.shared_stance);
    return true;
  } catch (const Error&) {
    return false;
  }

  bool Apply(Replicat& replicat, const Change& change, bool is_echo) {
    const ConflictLink link = LinkOf(replicat);
    Storage storage;
    const ConflictRules& rules = *replicat.map->Conflicts();
    const RaceState held = sites_[replicat.to].row;
    const std::vector<Value> before = ImageOf(change.before, storage);
    const std::vector<Value> after = ImageOf(change.after, storage);
    const std::vector<Value> found = ImageOf(held, storage);
    MappedRow row{&replicat.map->Layout(), Operation::kUpdate, before, after};
    if (before.empty() || after.empty()) {
      row.operation = before.empty() ? Operation::kInsert : Operation::kDelete;
    }
    const Judgement judgement = JudgeConflict(
        {.rules = rules,
         .row = row,
         .found = found,
         .has_tied = [&](const std::string& place) { return replicat.ties.contains(place); },
         .way_back = [&] { return replicat.way_back; },
         .link = link,
         .is_echo = is_echo,
         .is_replicated = !change.via.empty(),
         .shared_stance = replicat.shared_stance},
        storage);
    replicat.ties.insert(judgement.ties.begin(), judgement.ties.end());
    replicat.memories.insert(judgement.memories.begin(), judgement.memories.end());
    Share(replicat, MemoryOfEarlyChange(rules, row, ImageAfter(row)));
    if (judgement.forgets) {
      replicat.memories.erase(*judgement.forgets);
    }
    if (judgement.write) {
      Change written{.after = Written(*judgement.write, held), .stance = StanceOf(rules.Clauses())};
      written.via = is_echo ? std::vector<std::size_t>() : change.via;
      written.via.push_back(replicat.from);
      Store(replicat.to, std::move(written));
    }
    return judgement.outcome != Judgement::Outcome::kFailed;
  }

  const RaceLayout& layout_;
  std::vector<Site> sites_;
  std::vector<Replicat> replicats_;
  std::vector<Event> events_;
};

}  // namespace trailgate
