#include "apply/applier.h"

#include <gtest/gtest.h>

#include <random>

#include "apply/memory_target.h"
#include "home/silent_monitor.h"
#include "support/fails_with.h"
#include "support/recorded_log.h"
#include "support/scratch_folder.h"
#include "trail/file_trail.h"

namespace trailgate {
namespace {

using Row = MemoryTarget::Row;
using enum Operation;

// A column with this text is left out of its image.
constexpr std::string_view kAbsent = "absent";

std::shared_ptr<const TableSchema> MakeSchema(const std::string& name) {
  auto schema = std::make_shared<TableSchema>();
  schema->table.name = {"s", name};
  for (const std::string column : {"a", "b", "c"}) {
    const bool in_key = name == "keyed" && column == "a";
    schema->columns.push_back({column, {LogicalType::kText}, in_key, in_key || name != "keyed"});
  }
  return schema;
}

class ApplierTest : public testing::Test {
 protected:
  ApplierTest() {
    settings.name = "REP";
    settings.kind = GroupKind::kReplicat;
    settings.rules.push_back({.source = {{"s"}, {"*"}}, .target = TablePattern{{"s"}, {"*"}}});
    writer->Recover();
    writer->Append(BeginRecord{.csn = csn});
  }

  void Append(const std::string& table, Operation operation, const Row& before, const Row& after) {
    const auto image = [](const Row& row, bool wanted) {
      std::vector<Value> values;
      for (const std::string& text : std::span(row).first(wanted ? row.size() : 0)) {
        values.push_back(text == kAbsent ? Value() : Value(text));
      }
      return values;
    };
    const std::vector<Value> old_image = image(before, operation != kInsert);
    const std::vector<Value> new_image = image(after, operation != kDelete);
    writer->Append(RowRecord{operation, schemas.at(table).get(), old_image, new_image});
  }

  void Commit() {
    writer->Append(CommitRecord{.csn = csn, .resume_token = "token"});
    states[csn] = MemoryTarget::Tidied(source);
    writer->Append(BeginRecord{.csn = ++csn});
  }

  void Apply(std::size_t plan_bytes = 1U << 24U) {
    writer->Sync();
    const auto reader = OpenFileTrailReader("aa");
    Group group;
    CsnSkip skip(group, false);
    ApplyMemory memory(monitor, log);
    Applier applier(*reader, target,
                    {.settings = &settings,
                     .monitor = &monitor,
                     .memory = &memory,
                     .skip = &skip,
                     .cut_offs = cut_offs,
                     .plan_bytes = plan_bytes},
                    log);
    applier.StopAfter(stop_after);
    while (applier.Advance()) {
    }
    has_reached_stop = applier.HasReachedStop();
  }

  // Few values, so that keys and unique values are reused all the time.
  void ChangeAtRandom(std::mt19937& random) {
    const auto pick = [&](std::size_t count) { return random() % count; };
    const std::string table = pick(2) == 0 ? "keyed" : "keyless";
    const std::size_t spread = table == "keyed" ? 12 : 2;
    std::vector<Row>& rows = source[table];
    Row before;
    const auto operation = rows.empty() ? kInsert : static_cast<Operation>(1 + pick(3));
    if (operation != kInsert) {
      const auto chosen = rows.begin() + static_cast<std::ptrdiff_t>(pick(rows.size()));
      before = *chosen;
      rows.erase(chosen);
    }
    Row after = before;
    for (std::string& text : after) {
      if (operation == kInsert || pick(3) == 0) {
        text = std::to_string(pick(spread));
      }
    }
    const auto clashes = [&](const Row& row) { return row[0] == after[0] || row[1] == after[1]; };
    if (table == "keyed" && operation != kDelete && std::ranges::any_of(rows, clashes)) {
      if (operation == kInsert) {
        return;
      }
      after = before;
    }
    if (operation != kDelete) {
      rows.push_back(after);
    }
    if (table == "keyed") {
      after[2] = after[2] == before[2] ? kAbsent : after[2];
      before[1] = before[2] = kAbsent;
    }
    Append(table, operation, before, after);
  }

  ScratchFolder folder;
  SilentMonitor monitor;
  std::map<std::string, std::shared_ptr<const TableSchema>> schemas = {
      {"keyed", MakeSchema("keyed")}, {"keyless", MakeSchema("keyless")}};
  std::unique_ptr<TrailWriter> writer =
      OpenFileTrailWriter({.prefix = "aa", .writer_id = "w", .file_bytes = 1U << 20U});
  Csn csn = 1;
  MemoryTarget::Tables source;
  // The source after each commit.
  std::map<Csn, MemoryTarget::Tables> states;
  GroupSettings settings;
  CutOffs cut_offs;
  std::optional<Csn> stop_after;
  bool has_reached_stop = false;
  MemoryTarget target;
  RecordedLog log;
};

class RandomApplierTest : public ApplierTest, public testing::WithParamInterface<unsigned> {};

TEST_P(RandomApplierTest, CommitsOnlyStatesThatTheSourceHad) {
  std::mt19937 random(GetParam());
  settings.fold = GetParam() % 10 != 0;
  for (int round = 0; round < 30; ++round) {
    for (std::size_t changes = 1 + (random() % 60); changes > 0; --changes) {
      ChangeAtRandom(random);
      if (random() % 4 == 0) {
        Commit();
      }
    }
    Commit();
    Apply(round % 3 == 0 ? 4096 : 1U << 24U);
    ASSERT_EQ(target.committed, MemoryTarget::Tidied(source));
  }
  for (const auto& [at, tables] : target.history) {
    EXPECT_EQ(tables, states.at(at));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomApplierTest, testing::Range(0U, 40U));

TEST_F(ApplierTest, WritesAHotRowOnceForManyTransactions) {
  Append("keyed", kInsert, {}, {"1", "x", "0"});
  for (int version = 1; version <= 100; ++version) {
    Commit();
    Append("keyed", kUpdate, {"1", "x", "0"}, {"1", "x", std::to_string(version)});
  }
  Commit();

  Apply();

  EXPECT_EQ(target.committed["keyed"], (std::vector<Row>{{"1", "x", "100"}}));
  EXPECT_EQ(target.rows_written, 1);
  EXPECT_EQ(target.history.size(), 1);
}

TEST_F(ApplierTest, AppliesOnlyWhatFollowsATablesCutOff) {
  for (const std::string key : {"1", "2", "3"}) {
    Append("keyed", kInsert, {}, {key, key, key});
    Append("keyless", kInsert, {}, {key, key, key});
    Commit();
  }
  cut_offs.pairs[{{"s", "keyed"}, {"s", "keyed"}}] = 2;

  Apply();

  EXPECT_EQ(target.committed["keyed"], (std::vector<Row>{{"3", "3", "3"}}));
  EXPECT_EQ(target.committed["keyless"].size(), 3);
}

TEST_F(ApplierTest, NeedsNoTargetForATableThatIsHeld) {
  schemas["new"] = MakeSchema("new");
  Append("new", kInsert, {}, {"1", "1", "1"});
  Commit();
  ASSERT_THAT([&] { Apply(); }, FailsWith(ErrorCode::kNotFound));
  cut_offs.others = CutOffs::kEverything;

  Apply();

  EXPECT_EQ(target.checkpoint.csn, 1);
}

TEST_F(ApplierTest, StopsExactlyAfterTheTransactionThatItIsGiven) {
  for (int row = 0; row < 9; ++row) {
    Append("keyless", kInsert, {}, {"1", "1", "1"});
    Commit();
  }

  stop_after = 4;
  Apply();
  EXPECT_TRUE(has_reached_stop);
  EXPECT_EQ(target.committed["keyless"].size(), 4);

  stop_after = 10;
  Apply();
  EXPECT_FALSE(has_reached_stop);
  EXPECT_EQ(target.committed["keyless"].size(), 9);
}

TEST_F(ApplierTest, MergesTransactionsOnlyUpToGroupTransOps) {
  settings.group_operations = 2;
  for (int row = 0; row < 6; ++row) {
    Append("keyless", kInsert, {}, {"1", "1", "1"});
    Commit();
  }

  Apply();

  EXPECT_EQ(target.history.size(), 3);
}

TEST_F(ApplierTest, AppliesOnceWhenTheCommitReplyIsLost) {
  Append("keyless", kInsert, {}, {"1", "1", "1"});
  Commit();
  target.lose_next_commit_reply = true;
  ASSERT_THAT([&] { Apply(); }, FailsWith(ErrorCode::kUnavailable));

  Apply();

  EXPECT_EQ(target.committed["keyless"].size(), 1);
}

TEST_F(ApplierTest, StopsAtTheRefusedRowWithAllEarlierTransactionsApplied) {
  for (int row = 0; row < 100; ++row) {
    Append("keyless", kInsert, {}, {"1", "1", "1"});
    if (row == 61) {
      Append("keyed", kDelete, {"ghost", "x", "x"}, {});
    }
    Commit();
  }

  EXPECT_THAT([&] { Apply(); }, FailsWith(ErrorCode::kRowRefused,
                                          "s.keyed refused the delete of the row with a = "
                                          "'ghost': no such row"));

  EXPECT_EQ(target.committed["keyless"].size(), 61);
}

TEST_F(ApplierTest, DoesNotFoldAwayADuplicateInsert) {
  Append("keyed", kInsert, {}, {"1", "x", "x"});
  Append("keyed", kInsert, {}, {"1", "y", "y"});
  Commit();

  EXPECT_THAT([&] { Apply(); },
              FailsWith(ErrorCode::kRowRefused, "insert of the row with a = '1'"));
}

TEST_F(ApplierTest, RefusesATrailThatIsNotItsCheckpoints) {
  Commit();
  target.checkpoint.trail_id = "another";

  EXPECT_THAT([&] { Apply(); }, FailsWith(ErrorCode::kGap, "made anew"));
}

}  // namespace
}  // namespace trailgate
