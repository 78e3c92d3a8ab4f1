#include "apply/footprint.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>
#include <vector>

namespace trailgate {
namespace {

using testing::ElementsAre;

class FootprintTest : public testing::Test {
 protected:
  // A write of one row: its key, and for an insert or update a value.
  struct Write {
    std::shared_ptr<const WriteShape> shape;
    std::vector<std::string> values;
  };

  static std::shared_ptr<TargetTable> MakeTable(const std::string& name) {
    auto table = std::make_shared<TargetTable>();
    table->name = {"s", name};
    table->columns = {{.name = "id", .compares_exactly = true},
                      {.name = "value", .compares_exactly = true}};
    table->unique_keys = {{0}};
    return table;
  }

  static Write Change(const std::shared_ptr<TargetTable>& table, Operation operation,
                      const std::string& id, const std::string& value = "") {
    WriteShape shape{.table = table, .operation = operation, .identity = {0}};
    (operation == Operation::kInsert ? shape.assign : shape.match).push_back({0});
    std::vector<std::string> values = {id};
    if (operation != Operation::kDelete) {
      shape.assign.push_back({1});
      values.push_back(value);
    }
    return {std::make_shared<WriteShape>(shape), values};
  }

  static Write Insert(const std::shared_ptr<TargetTable>& table, const std::string& id,
                      const std::string& value = "") {
    return Change(table, Operation::kInsert, id, value);
  }

  static Write Update(const std::shared_ptr<TargetTable>& table, const std::string& id,
                      const std::string& value = "") {
    return Change(table, Operation::kUpdate, id, value);
  }

  static Write Delete(const std::shared_ptr<TargetTable>& table, const std::string& id) {
    return Change(table, Operation::kDelete, id);
  }

  // Adds the next batch, and returns the batch that each of its writes waits for.
  std::vector<BatchNumber> Turns(const std::vector<Write>& writes) {
    WritePlan plan;
    std::map<const char*, std::size_t> place_by_text;
    for (const Write& write : writes) {
      if (plan.steps.empty() || std::get<RowStep>(plan.steps.back()).shape != write.shape) {
        plan.steps.emplace_back(RowStep{write.shape, plan.values.size()});
      }
      ++std::get<RowStep>(plan.steps.back()).row_count;
      place_by_text.emplace(write.values.front().data(), place_by_text.size());
      for (const std::string& text : write.values) {
        plan.values.emplace_back(text);
      }
    }
    std::vector<BatchNumber> turns(writes.size(), UINT64_MAX);
    for (const auto& [turn, steps] : footprints.Add(plan, {++number, committed, {is_cautious}})) {
      for (const WriteStep& step : steps) {
        const auto& rows = std::get<RowStep>(step);
        for (std::size_t row = 0; row < rows.row_count; ++row) {
          turns.at(place_by_text.at(plan.Row(rows, row).front().Text().data())) = turn;
        }
      }
    }
    return turns;
  }

  SilentLog log;
  Footprints footprints{log};
  BatchNumber number = 0;
  BatchNumber committed = 0;
  bool is_cautious = false;
  std::shared_ptr<TargetTable> one = MakeTable("one");
  std::shared_ptr<TargetTable> two = MakeTable("two");
};

TEST_F(FootprintTest, ARowWaitsOnlyForTheLastBatchThatTouchesIt) {
  Turns({Update(one, "1"), Update(one, "2")});
  Turns({Update(one, "2")});

  EXPECT_THAT(Turns({Update(one, "1"), Delete(one, "2"), Update(one, "3"), Update(two, "1")}),
              ElementsAre(1, 2, 0, 0));
}

TEST_F(FootprintTest, AUniqueValueTiesRowsWithinItsOwnIndex) {
  one->unique_keys.push_back({1});
  Turns({Delete(one, "0"), Insert(one, "1", "a")});

  EXPECT_THAT(Turns({Update(one, "2", "a"), Delete(one, "2"), Insert(one, "a", "1")}),
              ElementsAre(1, 1, 0));
}

TEST_F(FootprintTest, ATablesFirstOtherWriteWaitsForAllItsInserts) {
  Turns({Insert(one, "1"), Insert(two, "1")});
  EXPECT_THAT(Turns({Insert(one, "2")}), ElementsAre(0));

  EXPECT_THAT(Turns({Update(one, "1"), Delete(two, "1"), Insert(one, "3")}), ElementsAre(2, 1, 2));
  EXPECT_THAT(Turns({Update(one, "2"), Insert(two, "1")}), ElementsAre(3, 3));

  committed = 4;
  Turns({Insert(one, "4")});
  EXPECT_THAT(Turns({Update(one, "5"), Update(one, "4")}), ElementsAre(4, 5));
}

TEST_F(FootprintTest, InsertsThatFireTriggersKeepTheOrderOfTheirThreadRange) {
  one->has_live_triggers = true;
  const auto spread = std::make_shared<WriteShape>(*Insert(one, "").shape);
  spread->spread_by = {{1}};
  Turns({{spread, {"1", "a"}}});

  EXPECT_THAT(Turns({{spread, {"2", "a"}}, {spread, {"3", "b"}}}), ElementsAre(1, 0));
}

TEST_F(FootprintTest, CautionOrdersWhatMayFreeAnUnknownValue) {
  one->unique_keys.push_back({1});
  is_cautious = true;
  Turns({Update(one, "1", "b")});

  EXPECT_THAT(Turns({Insert(one, "2", "a"), Insert(two, "2", "a")}), ElementsAre(1, 0));
}

TEST_F(FootprintTest, KeysAreComparedAsTheTargetDoes) {
  one->columns[0] = {.name = "id", .ascii_is_plain = true};
  two->columns[0] = {.name = "id"};
  Turns({Delete(one, "e"), Delete(two, "1.0")});

  EXPECT_THAT(Turns({Insert(one, "f"), Insert(one, "E "), Insert(two, "1.00")}),
              ElementsAre(0, 1, 1));
  EXPECT_THAT(Turns({Insert(one, "é"), Insert(one, "g")}), ElementsAre(2, 2));
}

TEST_F(FootprintTest, RowsThatAreFoundByDifferentKeysMayBeTheSame) {
  one->unique_keys.push_back({1});
  const WriteShape by_value{
      .table = one, .operation = Operation::kDelete, .match = {{1}}, .identity = {1}};
  Turns({Update(one, "1", "b")});

  EXPECT_THAT(Turns({{std::make_shared<WriteShape>(by_value), {"a"}}}), ElementsAre(1));
}

TEST_F(FootprintTest, ChildrenFollowTheirParentButNotEachOther) {
  one->has_live_foreign_keys = two->has_live_foreign_keys = true;
  two->references = {{{1}, one->name, {"id"}}};
  Turns({Insert(one, "p")});
  Turns({Insert(two, "1", "p")});

  EXPECT_THAT(Turns({Insert(two, "2", "p"), Insert(two, "3", "q")}), ElementsAre(1, 0));
  EXPECT_THAT(Turns({Update(one, "q"), Delete(one, "r")}), ElementsAre(0, 3));
}

TEST_F(FootprintTest, ATriggerThatMayUseAnyRowIsABarrier) {
  one->has_live_triggers = true;
  Turns({Update(two, "1")});

  EXPECT_THAT(Turns({Update(two, "2"), Update(one, "1"), Update(two, "3")}), ElementsAre(0, 1, 1));
  EXPECT_THAT(Turns({Update(two, "4")}), ElementsAre(2));
}

TEST_F(FootprintTest, ATriggersTextIsTrustedOnlyOnRequest) {
  one->has_live_triggers = true;
  one->triggers_keep_to_their_row = true;
  const Write update = Update(one, "1");

  EXPECT_EQ(ReachOf(*update.shape, {}).extent, ShapeReach::Extent::kEverything);
  EXPECT_EQ(ReachOf(*update.shape, {.trusts_trigger_text = true}).extent,
            ShapeReach::Extent::kRows);
}

TEST_F(FootprintTest, PaddingAndScaleMakeNoOtherKey) {
  Turns({Update(one, "10"), Update(one, "2.5"), Update(one, "a")});

  EXPECT_THAT(Turns({Update(one, "10.00"), Update(one, "2.50"), Update(one, "a "), Update(one, "1"),
                     Update(one, "100")}),
              ElementsAre(1, 1, 1, 0, 0));
}

TEST_F(FootprintTest, EachKeysWritesKeepTheirOrderHoweverManyBatchesOverlap) {
  std::mt19937 random(1);
  const Write update = Update(one, "");
  const auto move = std::make_shared<WriteShape>(*update.shape);
  move->assign = {{0}};
  // The batch and the turn of each key's last write.
  std::map<std::string, std::pair<BatchNumber, BatchNumber>> last;
  for (int batch = 0; batch < 300; ++batch) {
    committed = std::max(committed, number - std::min<BatchNumber>(number, random() % 16));
    std::vector<Write> writes(60);
    for (Write& write : writes) {
      write = {random() % 4 == 0 ? move : update.shape,
               {std::to_string(random() % 6000), std::to_string(random() % 6000)}};
    }
    const std::vector<BatchNumber> turns = Turns(writes);
    for (std::size_t index = 0; index < writes.size(); ++index) {
      const auto keys = std::span(writes[index].values).first(writes[index].shape == move ? 2 : 1);
      BatchNumber needed = committed;
      for (const std::string& key : keys) {
        needed = std::max(needed, last[key].first == number ? last[key].second : last[key].first);
      }
      ASSERT_EQ(turns[index], needed);
      for (const std::string& key : keys) {
        last[key] = {number, needed};
      }
    }
  }
}

}  // namespace
}  // namespace trailgate
