// Once the trails are quiet, the sites are equal or a Replicat has stopped.

#include "apply/conflict_judge.h"

#include <fmt/core.h>

#include <cstdlib>

#include "apply/racing_sites.h"
#include "params/parameter_files.h"

namespace trailgate {
namespace {

constexpr std::string_view kNewest = "(DEFAULT, USEMAX (version))";
constexpr std::string_view kSums = "(sums, USEDELTA, COLS (units)), (DEFAULT, USEMAX (version))";
constexpr std::string_view kTwoRanks =
    "(most, USEMAX (units), COLS (units)), (DEFAULT, USEMAX (version))";

std::string RulesForAll(std::string_view on_update, std::string_view on_missing,
                        std::string_view on_delete, std::string_view on_insert = kNewest) {
  return fmt::format(
      "RESOLVECONFLICT (INSERTROWEXISTS, {}), RESOLVECONFLICT (UPDATEROWEXISTS, {}),"
      "RESOLVECONFLICT (UPDATEROWMISSING, (DEFAULT, {})),"
      "RESOLVECONFLICT (DELETEROWEXISTS, (DEFAULT, {})),"
      "RESOLVECONFLICT (DELETEROWMISSING, (DEFAULT, IGNORE))",
      on_insert, on_update, on_missing, on_delete);
}

std::string RulesOfOneMethod(std::string_view method) {
  const std::string resolution = fmt::format("(DEFAULT, {})", method);
  return RulesForAll(resolution, method, method, resolution);
}

RaceLayout PairOfSites() {
  return {.links = {{0, 1}, {1, 0}}};
}

RaceLayout PairWithoutEchoes() {
  return {.links = {{0, 1}, {1, 0}}, .has_echoes = false, .known = WayBack::kPair};
}

RaceLayout LineOfPairs() {
  return {.links = {{0, 1}, {1, 0}, {1, 2}, {2, 1}}, .known = WayBack::kPair};
}

RaceLayout RingOfSites() {
  return {.links = {{0, 1}, {1, 2}, {2, 0}}, .known = WayBack::kMesh};
}

RaceLayout MeshOfSites() {
  return {.links = {{0, 1}, {1, 0}, {1, 2}, {2, 1}, {0, 2}, {2, 0}},
          .ignores_replicates = true,
          .has_later_traffic = true};
}

std::int64_t DrawBelow(std::int64_t limit, std::mt19937& random) {
  return static_cast<std::int64_t>(random()) % limit;
}

void RaiseVersion(RaceState& row, std::mt19937& random) {
  if (row) {
    row = RaceRow{row->version + 1, row->units + DrawBelow(3, random), DrawBelow(12, random)};
  }
}

void LetVersionWander(RaceState& row, std::mt19937& random) {
  if (row) {
    row = RaceRow{row->version + DrawBelow(3, random) - 1, row->units, DrawBelow(2, random)};
  }
}

void DeleteAtTimes(RaceState& row, std::mt19937& random) {
  if (DrawBelow(3, random) == 0) {
    row.reset();
  }
  RaiseVersion(row, random);
}

void InsertAnew(RaceState& row, std::mt19937& random) {
  if (row) {
    DeleteAtTimes(row, random);
  } else {
    row = RaceRow{.version = 1};
  }
  if (row) {
    row->note = static_cast<std::int64_t>(random());
  }
}

void InsertAsBefore(RaceState& row, std::mt19937& random) {
  if (row) {
    DeleteAtTimes(row, random);
  } else {
    row = RaceRow();
  }
}

void InsertWithFewNotes(RaceState& row, std::mt19937& random) {
  InsertAnew(row, random);
  if (row) {
    row->note %= 3;
  }
}

// As the guide asks: every write sets a later time.
RacingSites::Write InsertWithTime() {
  return [clock = std::int64_t{0}](RaceState& row, std::mt19937& random) mutable {
    InsertAnew(row, random);
    if (row) {
      row->version = ++clock;
    }
  };
}

// The rows differ in nothing but their versions, and are mostly deleted.
void ChurnBareRows(RaceState& row, std::mt19937& random) {
  if (!row) {
    row = RaceRow{.version = DrawBelow(2, random)};
  } else if (DrawBelow(3, random) > 0) {
    row.reset();
  } else {
    ++row->version;
  }
}

// Some updates keep the version, or change nothing.
void ChurnAnyhow(RaceState& row, std::mt19937& random) {
  if (!row) {
    row = RaceRow{DrawBelow(3, random), 0, DrawBelow(2, random)};
  } else if (DrawBelow(2, random) > 0) {
    row.reset();
  } else {
    row = RaceRow{row->version + (DrawBelow(5, random) > 0 ? 1 : 0), 0, DrawBelow(2, random)};
  }
}

void MostlyKeepVersion(RaceState& row, std::mt19937& random) {
  if (row) {
    row = RaceRow{row->version + (DrawBelow(4, random) == 0 ? 1 : 0), 0, DrawBelow(4, random)};
  }
}

RaceLayout WithSteps(RaceLayout layout, unsigned steps_per_link) {
  layout.steps_per_link = steps_per_link;
  return layout;
}

RaceLayout KnownAs(WayBack known, RaceLayout layout) {
  layout.known = known;
  return layout;
}

class ConflictJudgeTest : public ParameterFileTest {
 protected:
  // Returns how many races have stopped a Replicat, which the test's XML report has too.
  unsigned CountStops(const RaceLayout& layout, const std::string& rules,
                      const RacingSites::Write& write, const std::string& other_rules = "") {
    const RaceRules first = Bind(rules);
    const RaceRules others = Bind(other_rules.empty() ? rules : other_rules);
    unsigned stops = 0;
    for (unsigned seed = 0; seed < layout.races; ++seed) {
      RacingSites sites(layout, first, others);
      if (!sites.Race(seed, write)) {
        ++stops;
      } else if (!sites.AreEqual()) {
        ADD_FAILURE() << "seed " << seed << " under " << rules << sites.Story();
        break;
      }
    }
    RecordProperty(fmt::format("stops_{}", ++counts_),
                   fmt::format("{} of {}", stops, layout.races));
    return stops;
  }

  void ExpectSomeToStop(const RaceLayout& layout, const std::string& rules,
                        const RacingSites::Write& write, const std::string& other_rules = "") {
    const unsigned stops = CountStops(layout, rules, write, other_rules);
    EXPECT_GT(stops, 0U) << rules;
    EXPECT_LT(stops, layout.races) << rules;
  }

  // Returns false if it has stopped a Replicat.
  static bool RaceOnce(const RaceLayout& layout, unsigned seed, const RacingSites::Write& write,
                       const std::string& rules, const std::string& other_rules = "") {
    const RaceRules first = Bind(rules);
    const RaceRules others = Bind(other_rules.empty() ? rules : other_rules);
    RacingSites sites(layout, first, others);
    const bool has_ended = sites.Race(seed, write);
    EXPECT_TRUE(!has_ended || sites.AreEqual()) << "seed " << seed << sites.Story();
    return has_ended;
  }

  static RaceRules Bind(const std::string& rules) {
    return RaceRules(LoadReplicat("MAP t, TARGET t, " + rules + ";"));
  }

  const std::string updates_win = RulesForAll(kNewest, "OVERWRITE", "DISCARD");
  const std::string both_overwrite = RulesForAll(kNewest, "OVERWRITE", "OVERWRITE");
  const std::string overwrite = RulesOfOneMethod("OVERWRITE");
  const std::string ignore = RulesOfOneMethod("IGNORE");
  const std::string deletes_win = RulesForAll(kNewest, "IGNORE", "OVERWRITE");
  const std::string sums = RulesForAll(kSums, "IGNORE", "OVERWRITE");

 private:
  unsigned counts_ = 0;
};

TEST_F(ConflictJudgeTest, TiesEndTheSameOnBothSides) {
  for (const std::string method : {"USEMAX", "USEMAXEQ", "USEMIN", "USEMINEQ"}) {
    const auto write = [&](RaceState& row, std::mt19937& random) {
      const std::int64_t step = method.starts_with("USEMAX") ? 1 : -1;
      row = RaceRow{row.value_or(RaceRow()).version + step, 0, DrawBelow(12, random)};
    };
    const std::string rules =
        "RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, " + method + " (version)))";
    EXPECT_EQ(CountStops(PairOfSites(), rules, write), 0U) << method;
  }
}

TEST_F(ConflictJudgeTest, DeltasAddUpBesideARankedGroupOnAnyNumberOfSites) {
  const RaceRules rules = Bind("COMPARECOLS (ON UPDATE KEY), " + sums);
  for (const RaceLayout& layout : {PairOfSites(), LineOfPairs(), MeshOfSites()}) {
    for (unsigned seed = 0; seed < layout.races; ++seed) {
      std::int64_t sum = 0;
      RacingSites sites(layout, rules, rules);
      ASSERT_TRUE(sites.Race(seed, [&](RaceState& row, std::mt19937& random) {
        RaceRow next = row.value_or(RaceRow());
        const std::int64_t more = DrawBelow(5, random) - 2;
        sum += more;
        next.units += more;
        if (DrawBelow(2, random) == 0) {
          next = {next.version + 1, next.units, DrawBelow(12, random)};
        }
        row = next;
      })) << sites.Story();
      ASSERT_TRUE(sites.AreEqual()) << sites.Story();
      ASSERT_EQ(sites.Row().value_or(RaceRow()).units, sum) << sites.Story();
    }
  }
}

TEST_F(ConflictJudgeTest, WhereUpdatesWinNothingStopsAPairWhoseRowsDifferFromEarlierOnes) {
  for (const std::string& rules :
       {updates_win, both_overwrite, "COMPARECOLS (ON DELETE KEY), " + updates_win}) {
    EXPECT_EQ(CountStops(WithSteps(PairOfSites(), 25), rules, InsertAnew), 0U) << rules;
    EXPECT_EQ(CountStops(WithSteps(PairOfSites(), 25), rules, InsertWithTime()), 0U) << rules;
  }
}

TEST_F(ConflictJudgeTest, WhereDeletesWinOnlyKeysThatAreInsertedAgainStopAPair) {
  for (const std::string& rules :
       {deletes_win, sums, RulesForAll(kTwoRanks, "IGNORE", "OVERWRITE")}) {
    EXPECT_EQ(CountStops(PairOfSites(), rules, DeleteAtTimes), 0U) << rules;
    ExpectSomeToStop(PairOfSites(), rules, InsertAnew);
  }
}

TEST_F(ConflictJudgeTest, AColumnThatDoesNotRiseStopsASiteOrStillConverges) {
  RaceLayout pair = PairOfSites();
  pair.known = WayBack::kPair;
  for (const RaceLayout& layout : {pair, MeshOfSites()}) {
    ExpectSomeToStop(layout, updates_win, LetVersionWander);
  }
}

TEST_F(ConflictJudgeTest, ARowThatIsInsertedAgainAsItWasStopsASiteOrStillConverges) {
  for (const std::string& rules : {updates_win, both_overwrite, deletes_win, sums}) {
    ExpectSomeToStop(PairOfSites(), rules, InsertAsBefore);
  }
}

TEST_F(ConflictJudgeTest, ALostVersionIsRestoredOnlyOnce) {
  const RaceLayout pair = WithSteps(KnownAs(WayBack::kPair, PairOfSites()), 12);
  EXPECT_TRUE(RaceOnce(pair, 22074, InsertAsBefore, updates_win));
  for (const unsigned seed : {17202, 22260}) {
    EXPECT_TRUE(RaceOnce(pair, seed, ChurnBareRows, updates_win)) << seed;
  }
  for (const unsigned seed : {15252, 15643, 16951, 17432, 27422}) {
    EXPECT_TRUE(RaceOnce(WithSteps(pair, 16), seed, InsertWithTime(), updates_win)) << seed;
  }
}

TEST_F(ConflictJudgeTest, ARowThatComesBackToAVersionFromAConflictStopsAPair) {
  const RaceLayout pair = KnownAs(WayBack::kPair, PairOfSites());
  for (const unsigned seed : {16727, 18925}) {
    RaceOnce(WithSteps(pair, 12), seed, InsertWithFewNotes, both_overwrite);
  }
  EXPECT_FALSE(RaceOnce(WithSteps(pair, 14), 35437, InsertWithFewNotes, both_overwrite));
  EXPECT_FALSE(RaceOnce(WithSteps(pair, 18), 108735, ChurnBareRows, both_overwrite));
  EXPECT_FALSE(RaceOnce(WithSteps(pair, 12), 150, ChurnBareRows, deletes_win));
  EXPECT_FALSE(RaceOnce(WithSteps(pair, 12), 2166, InsertWithFewNotes, overwrite, ignore));
  EXPECT_FALSE(RaceOnce(WithSteps(pair, 14), 70439, ChurnAnyhow, overwrite, ignore));
  EXPECT_FALSE(RaceOnce(WithSteps(pair, 8), 612, MostlyKeepVersion, sums));
  EXPECT_FALSE(RaceOnce(WithSteps(PairWithoutEchoes(), 6), 2529, ChurnAnyhow, sums));
}

TEST_F(ConflictJudgeTest, AChangeThatOvertakesADeleteOrAFallStopsAMesh) {
  const RaceLayout mesh = WithSteps(MeshOfSites(), 4);
  for (const unsigned seed : {6761, 9451}) {
    EXPECT_FALSE(RaceOnce(mesh, seed, ChurnBareRows, updates_win)) << seed;
  }
  for (const std::string& rules : {updates_win, both_overwrite, deletes_win}) {
    EXPECT_FALSE(RaceOnce(WithSteps(KnownAs(WayBack::kMesh, mesh), 5), 3506, InsertAnew, rules))
        << rules;
  }
  EXPECT_FALSE(RaceOnce(mesh, 6275, MostlyKeepVersion, updates_win));
  for (const unsigned seed : {461, 911}) {
    EXPECT_FALSE(
        RaceOnce(WithSteps(KnownAs(WayBack::kMesh, mesh), 5), seed, ChurnBareRows, updates_win));
  }
}

TEST_F(ConflictJudgeTest, OneSideAlwaysWinsOnlyIfTheOtherYields) {
  EXPECT_EQ(CountStops(PairOfSites(), overwrite, RaiseVersion, ignore), 0U);
  ExpectSomeToStop(PairOfSites(), overwrite, LetVersionWander, ignore);
  ExpectSomeToStop(PairOfSites(), overwrite, InsertAsBefore, ignore);
  for (const std::string& both : {overwrite, ignore}) {
    ExpectSomeToStop(PairOfSites(), both, InsertAnew);
  }
}

TEST_F(ConflictJudgeTest, WhereOrderCannotBeFollowedUpdatesConvergeAndDeletesMayStopASite) {
  for (const RaceLayout& layout :
       {MeshOfSites(), RingOfSites(), LineOfPairs(), PairWithoutEchoes()}) {
    for (const std::string& rules : {updates_win, sums}) {
      EXPECT_EQ(CountStops(layout, rules, RaiseVersion), 0U) << rules;
      ExpectSomeToStop(layout, rules, InsertAsBefore);
    }
  }
}

// Stops hide differences, so larger layouts get shorter races.
TEST_F(ConflictJudgeTest, UnderAnyRulesAndWritesSitesEndEqualOrOneStops) {
  const std::vector<std::array<std::string, 2>> rule_sets = {
      {updates_win},
      {both_overwrite},
      {"COMPARECOLS (ON UPDATE KEY, ON DELETE KEY), " + updates_win},
      {RulesForAll(kNewest, "OVERWRITE", "DISCARD", "(DEFAULT, OVERWRITE)")},
      {deletes_win},
      {sums},
      {RulesForAll(kTwoRanks, "IGNORE", "OVERWRITE")},
      {overwrite, ignore}};
  const std::vector<RacingSites::Write> writes = {
      InsertWithTime(), InsertAnew,  InsertWithFewNotes, InsertAsBefore,
      ChurnBareRows,    ChurnAnyhow, MostlyKeepVersion,  LetVersionWander};
  for (RaceLayout layout :
       {WithSteps(PairOfSites(), 16), WithSteps(KnownAs(WayBack::kPair, PairOfSites()), 25),
        WithSteps(PairWithoutEchoes(), 6), WithSteps(LineOfPairs(), 7), WithSteps(RingOfSites(), 6),
        WithSteps(MeshOfSites(), 4), WithSteps(KnownAs(WayBack::kMesh, MeshOfSites()), 5)}) {
    const char* const races = std::getenv("TRAILGATE_RACES");
    layout.races = races == nullptr ? 30 : std::stoul(races);
    for (const auto& [rules, other_rules] : rule_sets) {
      for (const RacingSites::Write& write : writes) {
        EXPECT_LT(CountStops(layout, rules, write, other_rules), layout.races) << rules;
      }
    }
  }
}

}  // namespace
}  // namespace trailgate
