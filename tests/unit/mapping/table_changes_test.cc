#include "mapping/table_changes.h"

#include <gtest/gtest.h>

#include <initializer_list>

namespace trailgate {
namespace {

Column Text(const std::string& name, std::uint32_t number = 0) {
  return {.name = name, .type = {LogicalType::kText, "text"}, .number = number};
}

Column Date(const std::string& name) {
  return {name, {LogicalType::kDate, "date"}};
}

TableSchema Ordered(std::initializer_list<Column> columns) {
  TableSchema table;
  table.columns = columns;
  table.is_ordered = true;
  return table;
}

std::string Said(const TableSchema& before, const TableSchema& after) {
  return DescribeChanges(CompareTables(before, after));
}

TableChange::Kind Retyping(const ColumnType& from, const ColumnType& to) {
  return CompareTables(Ordered({{"a", from}}), Ordered({{"a", to}})).at(0).kind;
}

TEST(TableChangesTest, NumbersTellARenameFromADropAndAnAddition) {
  const TableSchema before = Ordered({Text("id", 1), Text("a", 2)});
  EXPECT_EQ(Said(before, Ordered({Text("id", 1), Text("b", 2)})), "column b was renamed from a");
  EXPECT_EQ(Said(before, Ordered({Text("id", 1), Text("b", 3)})),
            "column b was added, and column a was dropped");
  EXPECT_EQ(Said(before, Ordered({Text("id", 1), Text("a", 3)})),
            "column a was dropped and added again");
  EXPECT_EQ(Said(before, Ordered({Text("id", 1), Text("old", 2), Text("a", 3)})),
            "column old was renamed from a, and column a was added");
}

TEST(TableChangesTest, WithoutNumbersAColumnOfTheSamePlaceOrTypeMayBeARename) {
  const TableSchema before = Ordered({Text("a"), Text("id")});
  EXPECT_EQ(Said(before, Ordered({Text("id"), Text("b")})),
            "column b may have been renamed from a");
  EXPECT_EQ(Said(before, Ordered({Date("b"), Text("id")})),
            "column b may have been renamed from a, and column b was retyped from text to date");
  EXPECT_EQ(Said(before, Ordered({Text("id"), Date("b")})),
            "column b was added, and column a was dropped");
}

TEST(TableChangesTest, AnotherOrderIsAChangeExceptInAPartition) {
  const TableSchema before = Ordered({Text("a"), Text("b")});
  TableSchema after = Ordered({Text("b"), Text("a")});
  EXPECT_EQ(Said(before, after),
            "column b has changed its place, and column a has changed its place");
  after.is_ordered = false;
  EXPECT_EQ(Said(before, after), "");
}

TEST(TableChangesTest, TheNumbersOfAnotherTableMeanNothing) {
  TableSchema before = Ordered({Text("a", 1), Text("b", 2)});
  TableSchema after = Ordered({Text("b", 1), Text("a", 2)});
  before.identity = 1;
  EXPECT_EQ(Said(before, before), "");
  after.identity = 2;
  EXPECT_EQ(Said(before, after), "another table has taken its name");
}

TEST(TableChangesTest, OnlyATypeThatHoldsEveryValueIsAWidening) {
  using enum LogicalType;
  using enum TableChange::Kind;
  EXPECT_EQ(Retyping({kText, "varchar(5)", 5}, {kText, "text"}), kWidened);
  EXPECT_EQ(Retyping({kInteger, "int"}, {kDecimal, "numeric"}), kWidened);
  EXPECT_EQ(Retyping({kDecimal, "n(8,2)", 8, 2}, {kDecimal, "n(9,3)", 9, 3}), kWidened);
  EXPECT_EQ(Retyping({kDecimal, "n(8,2)", 8, 2}, {kDecimal, "n(9,1)", 9, 1}), kRetyped);
  EXPECT_EQ(Retyping({kFloat32, "real"}, {kFloat64, "double"}), kRetyped);
  EXPECT_EQ(Retyping({kJson, "json"}, {kJson, "jsonb"}), kRetyped);
  EXPECT_EQ(Retyping({.logical = kText, .native = "char", .padded = true}, {kText, "text"}),
            kRetyped);
}

TEST(TableChangesTest, WhatADescriptionDoesNotKnowIsKeptFromTheOneBefore) {
  const TableSchema before = Ordered({Text("a", 1)});
  const TableSchema vague = Ordered({{"a"}});
  ASSERT_EQ(Said(before, vague), "");
  EXPECT_EQ(WithKnownFacts(before, vague, {}).columns, before.columns);
}

}  // namespace
}  // namespace trailgate
