#include "base/file.h"
#include "connectors/sqlite/sqlite_fixture.h"
#include "support/fails_with.h"

namespace trailgate::sqlite {
namespace {

using testing::ElementsAre;
using SqliteCatalogTest = SqliteFixture;
using SqliteCheckpointTest = SqliteFixture;

Checkpoint Later() {
  return {"feed", {3, 1ULL << 40U}, UINT64_MAX, Timestamp(std::chrono::microseconds(1234567))};
}

TEST_F(SqliteCatalogTest, OpensOnlyAnExistingDatabase) {
  ReplaceFileDurably("notes.txt", std::string(200, 'x'));
  EXPECT_THAT([] { return OpenTarget({.url = "sqlite:typo.db"}); },
              FailsWith(ErrorCode::kNotFound, "typo.db"));
  EXPECT_FALSE(PathExists("typo.db"));
  EXPECT_THAT([] { return OpenTarget({.url = "sqlite::memory:"}); },
              FailsWith(ErrorCode::kNotFound));
  EXPECT_THAT(
      [] {
        return OpenTarget({.url = "sqlite:notes.txt", .where = {"r.prm", 2}});
      },
      FailsWith(ErrorCode::kInvalidInput, "r.prm:2: error: SQLite database notes.txt"));
}

TEST_F(SqliteCatalogTest, ListsOrdinaryTablesCreatedSinceItOpened) {
  Sql("CREATE TABLE Sqlite3 (a INTEGER PRIMARY KEY AUTOINCREMENT); CREATE VIEW v AS SELECT 1");
  EXPECT_THAT(target->ListTables(), ElementsAre(ListedTable{{"", "Sqlite3"}, true},
                                                ListedTable{{"", "trailgate_checkpoint"}, true}));
  EXPECT_THAT([&] { return target->DescribeTable({.name = "v"}); },
              FailsWith(ErrorCode::kNotFound));
}

TEST_F(SqliteCatalogTest, DescribesKeysAndHowColumnsCompare) {
  Sql("CREATE TABLE t (a TEXT, b INT, c TEXT, d REAL NOT NULL, e TEXT COLLATE RTRIM, f AS (b + 1),"
      "PRIMARY KEY (b, a)); CREATE UNIQUE INDEX by_c ON t (c COLLATE NOCASE)");
  const auto table = target->DescribeTable({.name = "t"});
  const auto each = [&](bool TargetColumn::*flag) {
    std::string flags;
    for (const TargetColumn& column : table->columns) {
      flags += column.*flag ? 'y' : '-';
    }
    return flags;
  };
  EXPECT_THAT(table->unique_keys, ElementsAre(ElementsAre(1, 0), ElementsAre(2)));
  EXPECT_EQ(each(&TargetColumn::compares_exactly), "yy---y");
  EXPECT_EQ(each(&TargetColumn::nullable), "--y-yy");
  EXPECT_EQ(each(&TargetColumn::generated), "-----y");
  EXPECT_FALSE(table->has_other_unique_rules);
}

TEST_F(SqliteCatalogTest, PartialAndComputedIndexesAreNotKeys) {
  for (const std::string index : {"(a) WHERE a > 0", "(lower(a))"}) {
    Sql("DROP TABLE IF EXISTS t; CREATE TABLE t (a); CREATE UNIQUE INDEX i ON t " + index);
    const auto table = target->DescribeTable({.name = "t"});
    EXPECT_TRUE(table->unique_keys.empty());
    EXPECT_TRUE(table->has_other_unique_rules);
  }
}

TEST_F(SqliteCheckpointTest, KeepsWhatWasCommitted) {
  target->Commit(key, {}, Later());
  target->CreateCheckpoint(key);
  const Checkpoint loaded = target->LoadCheckpoint(key).value_or(Checkpoint());
  EXPECT_EQ(loaded.trail_id, Later().trail_id);
  EXPECT_EQ(loaded.position, Later().position);
  EXPECT_EQ(loaded.csn, Later().csn);
  EXPECT_EQ(loaded.commit_time, Later().commit_time);
}

TEST_F(SqliteCheckpointTest, AStaleWriterCommitsNothing) {
  Sql("CREATE TABLE t (a); UPDATE trailgate_checkpoint SET rba = 99");
  ASSERT_FALSE(target->Write(Plan({.assign = {{0}}}, {"1"})));
  EXPECT_THAT([&] { target->Commit(key, {}, Later()); }, FailsWith(ErrorCode::kFenced));
  EXPECT_THAT(Sql("SELECT count(*) FROM t"), ElementsAre("0"));
}

TEST_F(SqliteCheckpointTest, RefusesANewerVersion) {
  Sql("UPDATE trailgate_checkpoint SET version = 2");
  EXPECT_THAT([&] { return target->LoadCheckpoint(key); }, FailsWith(ErrorCode::kNotSupported));
}

TEST_F(SqliteCheckpointTest, DropsTheTableOnlyOnceItIsEmpty) {
  const TablePattern name{{"gg"}, {"TRAILGATE_CHECKPOINT"}};
  EXPECT_EQ(target->CreateCheckpointTable(name), key.table);
  EXPECT_THAT([&] { target->DropCheckpointTable(name); }, FailsWith(ErrorCode::kInUse));
  target->DeleteCheckpoint(key);
  EXPECT_FALSE(target->LoadCheckpoint(key));
  target->DropCheckpointTable(name);
  EXPECT_FALSE(target->LoadCheckpoint(key));
  EXPECT_TRUE(target->ListTables().empty());
}

TEST_F(SqliteCheckpointTest, LeavesAUsersTableAlone) {
  Sql("CREATE TABLE orders (a)");
  const TablePattern name{.table = {"orders"}};
  EXPECT_THAT([&] { target->CreateCheckpointTable(name); }, FailsWith(ErrorCode::kInUse, "orders"));
  EXPECT_THAT([&] { target->DropCheckpointTable(name); }, FailsWith(ErrorCode::kInUse, "orders"));
}

}  // namespace
}  // namespace trailgate::sqlite
