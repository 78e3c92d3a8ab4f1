// Two sides that write one row, and judge each other's changes after random delays.

#include "apply/conflict_judge.h"

#include <array>
#include <deque>
#include <random>
#include <set>

#include "mapping/table_map.h"
#include "params/parameter_files.h"
#include "support/recorded_log.h"

namespace trailgate {
namespace {

constexpr auto kRaceColumns = std::to_array<const char*>({"id", "version", "units", "note"});
constexpr unsigned kRaces = 400;

// In the order of kRaceColumns. Empty if there is no row.
using RaceRow = std::vector<std::string>;

struct RaceChange {
  RaceRow before;
  RaceRow after;
  bool is_echo = false;
};

struct RaceSide {
  RaceRow row = {"1", "0", "0", "0"};
  std::deque<RaceChange> trail;
  std::set<std::string> ties;
  std::set<std::uint64_t> lost;
};

std::vector<Value> ImageOfRaceRow(const RaceRow& row) {
  return {row.begin(), row.end()};
}

void AddToRaceRow(RaceRow& row, std::size_t column, std::int64_t more) {
  row[column] = std::to_string(std::stoll(row[column]) + more);
}

class ConflictJudgeTest : public ParameterFileTest {
 protected:
  using Write = std::function<void(RaceRow&, std::mt19937&)>;

  void UseRules(const std::string& options) {
    settings_ = LoadReplicat("MAP t, TARGET t, " + options + ";");
    auto target = std::make_shared<TargetTable>();
    source_.columns.clear();
    for (const std::string name : kRaceColumns) {
      source_.columns.push_back({name, {LogicalType::kInteger}, name == "id", true});
      target->columns.push_back({name, {LogicalType::kInteger}, false, false, true});
    }
    target->unique_keys = {{0}};
    map_ = std::make_unique<TableMap>(RuleContext{settings_, process_, calls_, log_},
                                      settings_.rules.front(), source_, target);
  }

  // Returns false if a side has stopped.
  bool Race(unsigned seed, const Write& write) {
    std::mt19937 random(seed);
    sides = {};
    const unsigned steps = 2 + (seed % 20);
    for (unsigned step = 0; step < steps || !sides[0].trail.empty() || !sides[1].trail.empty();
         ++step) {
      const std::size_t chosen = random() % 2;
      RaceSide& side = sides.at(chosen);
      std::deque<RaceChange>& input = sides.at(1 - chosen).trail;
      if (step < steps && random() % 2 == 0) {
        const RaceRow before = side.row;
        write(side.row, random);
        if (!before.empty() || !side.row.empty()) {
          side.trail.push_back({before, side.row});
        }
      } else if (!input.empty()) {
        if (!Apply(input.front(), side)) {
          return false;
        }
        input.pop_front();
      }
    }
    return true;
  }

  std::array<RaceSide, 2> sides;

 private:
  bool Apply(const RaceChange& change, RaceSide& side) {
    const ConflictRules& rules = *map_->Conflicts();
    const std::vector<Value> old_image = ImageOfRaceRow(change.before);
    const std::vector<Value> after = ImageOfRaceRow(change.after);
    const bool is_delete = after.empty();
    if (change.is_echo && ((is_delete && !rules.LetsDeletesWin()) ||
                           !side.lost.contains(rules.VersionOf(is_delete ? old_image : after)))) {
      return true;
    }
    MappedRow row{.layout = &map_->Layout(), .after = after};
    if (is_delete || (!change.is_echo && !old_image.empty())) {
      row.operation = is_delete ? Operation::kDelete : Operation::kUpdate;
      row.before = old_image;
    }
    const RaceRow held = side.row;
    const std::vector<Value> found = ImageOfRaceRow(held);
    Storage storage;
    const Judgement judgement = JudgeConflict(
        {.rules = rules,
         .row = row,
         .found = found,
         .has_tied = [&](const std::string& place) { return side.ties.contains(place); },
         .way_back = [] { return WayBack::kLikely; },
         .has_echoes = true,
         .is_echo = change.is_echo},
        storage);
    side.ties.insert(judgement.ties.begin(), judgement.ties.end());
    if (judgement.lost_version) {
      side.lost.insert(*judgement.lost_version);
    }
    if (judgement.write) {
      side.row.resize(judgement.write->after.size());
      for (std::size_t column = 0; column < side.row.size(); ++column) {
        const Value& value = judgement.write->after[column];
        side.row[column] = value.IsAbsent() ? held[column] : std::string(value.Text());
      }
      side.trail.push_back({held, side.row, true});
    }
    return judgement.outcome != Judgement::Outcome::kFailed;
  }

  GroupSettings settings_;
  ProcessFacts process_;
  RecordedLog log_;
  SqlCalls calls_{nullptr, log_};
  TableSchema source_;
  std::unique_ptr<TableMap> map_;
};

TEST_F(ConflictJudgeTest, TiesEndTheSameOnBothSides) {
  for (const std::string method : {"USEMAX", "USEMAXEQ", "USEMIN", "USEMINEQ"}) {
    UseRules("RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, " + method + " (version)))");
    for (unsigned seed = 0; seed < kRaces; ++seed) {
      ASSERT_TRUE(Race(seed, [&](RaceRow& row, std::mt19937& random) {
        AddToRaceRow(row, 1, method.starts_with("USEMAX") ? 1 : -1);
        row[2 + (random() % 2)] = std::to_string(random() % 12);
      }));
      ASSERT_EQ(sides[0].row, sides[1].row) << method << seed;
    }
  }
}

TEST_F(ConflictJudgeTest, DeltasAddUpBesideARankedGroup) {
  UseRules(
      "COMPARECOLS (ON UPDATE KEY), RESOLVECONFLICT (UPDATEROWEXISTS, "
      "(sums, USEDELTA, COLS (units)), (DEFAULT, USEMAX (version)))");
  for (unsigned seed = 0; seed < kRaces; ++seed) {
    std::int64_t sum = 0;
    ASSERT_TRUE(Race(seed, [&](RaceRow& row, std::mt19937& random) {
      const std::int64_t more = static_cast<std::int64_t>(random() % 5) - 2;
      sum += more;
      AddToRaceRow(row, 2, more);
      if (random() % 2 == 0) {
        AddToRaceRow(row, 1, 1);
        row[3] = std::to_string(random() % 12);
      }
    }));
    ASSERT_EQ(sides[0].row, sides[1].row) << seed;
    ASSERT_EQ(sides[0].row[2], std::to_string(sum)) << seed;
  }
}

TEST_F(ConflictJudgeTest, AColumnThatDoesNotRiseStopsASideOrStillConverges) {
  UseRules("RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, USEMAX (version)))");
  for (const std::int64_t least_step : {0, -1}) {
    unsigned stops = 0;
    for (unsigned seed = 0; seed < 5 * kRaces; ++seed) {
      const bool ended = Race(seed, [&](RaceRow& row, std::mt19937& random) {
        AddToRaceRow(row, 1, least_step + static_cast<std::int64_t>(random() % 3));
        row[3] = std::to_string(random() % 4);
      });
      stops += ended ? 0 : 1;
      ASSERT_TRUE(!ended || sides[0].row == sides[1].row) << least_step << ' ' << seed;
    }
    EXPECT_GT(stops, 0U);
    EXPECT_LT(stops, 5 * kRaces);
  }
}

TEST_F(ConflictJudgeTest, RowsThatAreDeletedAndInsertedAgainConverge) {
  for (const std::string on_delete :
       {"RESOLVECONFLICT (DELETEROWEXISTS, (DEFAULT, OVERWRITE))",
        "RESOLVECONFLICT (DELETEROWEXISTS, (DEFAULT, DISCARD))", "COMPARECOLS (ON DELETE KEY)"}) {
    UseRules(
        "RESOLVECONFLICT (INSERTROWEXISTS, (DEFAULT, USEMAX (version))),"
        "RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, USEMAX (version))),"
        "RESOLVECONFLICT (UPDATEROWMISSING, (DEFAULT, OVERWRITE)),"
        "RESOLVECONFLICT (DELETEROWMISSING, (DEFAULT, IGNORE))," +
        on_delete);
    for (unsigned seed = 0; seed < 5 * kRaces; ++seed) {
      ASSERT_TRUE(Race(seed, [](RaceRow& row, std::mt19937& random) {
        if (!row.empty() && random() % 3 == 0) {
          row.clear();
          return;
        }
        row.resize(kRaceColumns.size(), "1");
        AddToRaceRow(row, 1, 1);
        row[3] = std::to_string(random());
      }));
      ASSERT_EQ(sides[0].row, sides[1].row) << on_delete << seed;
    }
  }
}

TEST_F(ConflictJudgeTest, WhereDeletesWinOnlyKeysThatAreInsertedAgainStopASide) {
  UseRules(
      "RESOLVECONFLICT (INSERTROWEXISTS, (DEFAULT, USEMAX (version))),"
      "RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, USEMAX (version))),"
      "RESOLVECONFLICT (UPDATEROWMISSING, (DEFAULT, IGNORE)),"
      "RESOLVECONFLICT (DELETEROWEXISTS, (DEFAULT, OVERWRITE)),"
      "RESOLVECONFLICT (DELETEROWMISSING, (DEFAULT, IGNORE))");
  for (const bool inserts : {false, true}) {
    for (unsigned seed = 0; seed < 5 * kRaces; ++seed) {
      const bool ended = Race(seed, [&](RaceRow& row, std::mt19937& random) {
        if (row.empty() ? !inserts : random() % 3 == 0) {
          row.clear();
          return;
        }
        row.resize(kRaceColumns.size(), "1");
        AddToRaceRow(row, 1, 1);
        row[3] = std::to_string(random());
      });
      ASSERT_TRUE(ended ? sides[0].row == sides[1].row : inserts) << inserts << ' ' << seed;
    }
  }
}

}  // namespace
}  // namespace trailgate
