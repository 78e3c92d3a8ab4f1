#include "mapping/ddl_fit.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <tuple>

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

ColumnType Numeric(std::int32_t digits, std::int32_t scale) {
  return {LogicalType::kDecimal, fmt::format("numeric({},{})", digits, scale), digits, scale};
}

using enum SchemaChange::Kind;

class DdlFitTest : public testing::Test {
 protected:
  DdlFitTest() {
    present.columns = {{"id", {LogicalType::kInteger, "integer"}, false},
                       {"price", Numeric(8, 2)},
                       {"note", {LogicalType::kText, "text"}}};
  }

  [[nodiscard]] std::vector<std::string> Fit(DdlFlow::Role role,
                                             std::vector<SchemaChange> changes) const {
    std::vector<std::string> lines;
    for (const SchemaChange& change :
         FitChanges({.changes = std::move(changes)}, {&rule, {}, role}, present, 7)) {
      lines.push_back(Show(change));
    }
    return lines;
  }

  static std::string Show(const SchemaChange& change) {
    switch (change.kind) {
      case kAddColumn:
        return fmt::format("add {} {}", change.column.name, change.column.type.native);
      case kRetypeColumn:
        return fmt::format("retype {} {}", change.column.name, change.column.type.native);
      case kRenameColumn:
        return fmt::format("rename {} {}", change.name, change.new_name);
      case kSetNullable:
        return "allow null " + change.column.name;
      default:
        return "other " + change.name;
    }
  }

  static SchemaChange Reprice(ColumnType type) {
    return {.kind = kRetypeColumn, .column = {"price", std::move(type)}};
  }

  TableRule rule;
  TargetTable present;
};

TEST_F(DdlFitTest, AHistoryKeepsADroppedColumnAndTakesNoIndex) {
  EXPECT_THAT(Fit(DdlFlow::Role::kHistory, {{.kind = kDropColumn, .name = "id"},
                                            {.kind = kDropColumn, .name = "note"},
                                            {.kind = kAddIndex, .columns = {"price"}}}),
              ElementsAre("allow null id"));
}

TEST_F(DdlFitTest, AHistoryOnlyEverWidens) {
  EXPECT_THAT(Fit(DdlFlow::Role::kHistory, {Reprice(Numeric(12, 4))}),
              ElementsAre("retype price numeric(12,4)"));
  EXPECT_THAT(Fit(DdlFlow::Role::kHistory, {Reprice(Numeric(6, 1))}), IsEmpty());
  EXPECT_THAT(Fit(DdlFlow::Role::kHistory, {Reprice(Numeric(8, 4))}),
              ElementsAre("rename price price_until_7", "add price numeric(8,4)"));
}

TEST_F(DdlFitTest, AHistorySetsAsideAColumnWhoseNameIsTakenOver) {
  EXPECT_THAT(
      Fit(DdlFlow::Role::kHistory, {{.kind = kRenameColumn, .name = "price", .new_name = "note"}}),
      ElementsAre("rename note note_until_7", "rename price note"));
  EXPECT_THAT(
      Fit(DdlFlow::Role::kHistory, {{.kind = kRenameColumn, .name = "price", .new_name = "note"},
                                    {.kind = kRenameColumn, .name = "note", .new_name = "price"}}),
      ElementsAre("rename price note", "rename note price"));
}

TEST_F(DdlFitTest, ASharedTableTakesAColumnOnceAndRefusesToLoseValues) {
  EXPECT_THAT(
      Fit(DdlFlow::Role::kKeeper, {{.kind = kAddColumn, .column = {"price", Numeric(8, 2)}}}),
      IsEmpty());
  EXPECT_THROW(std::ignore = Fit(DdlFlow::Role::kKeeper, {Reprice(Numeric(8, 4))}), Error);
}

TEST_F(DdlFitTest, AMappedMirrorFollowsOnlyTheColumnsThatArePairedByName) {
  rule.column_map = ColumnMap{.use_defaults = true};
  rule.column_map->assignments.push_back({.name = {"note"}});
  EXPECT_THAT(Fit(DdlFlow::Role::kMirror, {{.kind = kDropColumn, .name = "note"},
                                           {.kind = kDropColumn, .name = "secret"},
                                           {.kind = kAddIndex, .columns = {"id", "secret"}},
                                           {.kind = kDropColumn, .name = "price"}}),
              ElementsAre("other price"));
}

TEST(NameSetAsideTest, FitsEveryEngineAndSplitsNoCharacter) {
  const std::string name = std::string(54, 'a') + "éé";
  EXPECT_EQ(NameSetAside(name, 7), std::string(54, 'a') + "_until_7");
}

}  // namespace
}  // namespace trailgate
