#include <gtest/gtest.h>

#include <array>

#include "model/pattern.h"
#include "model/table_selection.h"

namespace trailgate {
namespace {

TablePattern InPublic(const std::string& table) {
  return {{"public"}, {table}};
}

ListedTable Listed(const std::string& table) {
  return {{"public", table}, true};
}

TEST(PatternTest, WildcardsStandForCharacters) {
  EXPECT_TRUE(Matches(Name{"*"}, ""));
  EXPECT_TRUE(Matches(Name{"a*bc"}, "abbcbc"));
  EXPECT_TRUE(Matches(Name{"caf?"}, "café"));
  EXPECT_FALSE(Matches(Name{"caf??"}, "café"));
  EXPECT_FALSE(Matches(Name{"a*b"}, "abc"));
}

TEST(PatternTest, OnlyQuotesMakeCaseMatter) {
  EXPECT_TRUE(Matches(Name{"ORDERS"}, "Orders"));
  EXPECT_FALSE(Matches(Name{"ORDERS", true}, "Orders"));
}

TEST(PatternTest, ASchemaMayBeLeftOutOnlyForTheDefaultOne) {
  const TablePattern pattern{.table = {"t"}};
  EXPECT_TRUE(Matches(pattern, Listed("t")));
  EXPECT_FALSE(Matches(pattern, ListedTable{{"sales", "t"}}));
}

TEST(PatternTest, AShadowedTableNeedsQuotesOrAWildcard) {
  const ListedTable shadowed{{"public", "Orders"}, true, true};
  EXPECT_FALSE(Matches(InPublic("Orders"), shadowed));
  EXPECT_TRUE(Matches(InPublic("ord*"), shadowed));
  EXPECT_TRUE(Matches(TablePattern{{"public"}, {"Orders", true}}, shadowed));
}

TEST(FindNameTest, PrefersLowerCaseAndNeverGuessesBetweenTwo) {
  const std::array<std::string_view, 5> stored = {"Id", "id", "Total", "Ab", "aB"};
  EXPECT_EQ(FindName({"Id"}, stored), 1);
  EXPECT_EQ(FindName({"Id", true}, stored), 0);
  EXPECT_EQ(FindName({"TOTAL"}, stored), 2);
  EXPECT_EQ(FindName({"aB"}, stored), 4);
  EXPECT_EQ(FindName({"AB"}, stored), std::nullopt);
}

TEST(TableSelectionTest, AFullNameWinsOverAWildcard) {
  const TableSelection selection{.entries = {{InPublic("*")}, {InPublic("orders"), true}}};
  EXPECT_EQ(selection.Find(Listed("orders")), &selection.entries.back());
  EXPECT_EQ(selection.Find(Listed("items")), &selection.entries.front());
  EXPECT_EQ(selection.Find({{"sales", "orders"}}), nullptr);
}

TEST(TableSelectionTest, ExclusionsSpareNamedTablesOnlyOnRequest) {
  TableSelection selection{.entries = {{InPublic("*")}, {InPublic("tmp_keep")}},
                           .exclusions = {{InPublic("tmp*")}}};
  EXPECT_TRUE(selection.Excludes(Listed("tmp_keep")));
  selection.exclusions.spare_named_tables = true;
  EXPECT_FALSE(selection.Excludes(Listed("tmp_keep")));
  EXPECT_TRUE(selection.Excludes(Listed("tmp_other")));
}

}  // namespace
}  // namespace trailgate
