#include "connectors/sql/load_table.h"
#include "connectors/sqlite/sqlite_fixture.h"
#include "support/fails_with.h"

namespace trailgate::sqlite {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class SqliteLoadsTest : public SqliteFixture {
 protected:
  static TableLoad LoadOf(const std::string& table) {
    return {.pair = {{"it's", table}, {"", table}},
            .state = TableLoad::State::kLoaded,
            .csn = UINT64_MAX,
            .held_at = {7, 1ULL << 40U},
            .lacks_indexes = true};
  }

  void Save(const std::vector<TableLoad>& loads) { target->CommitLoads(key, loads); }
};

TEST_F(SqliteLoadsTest, KeepsTheLatestOfEachPairInOrder) {
  EXPECT_THAT(target->ReadLoads(key), IsEmpty());
  Save({LoadOf("b"), LoadOf("a")});
  TableLoad joined = LoadOf("b");
  joined.state = TableLoad::State::kJoined;
  Save({joined});
  EXPECT_THAT(target->ReadLoads(key), ElementsAre(LoadOf("a"), joined));
  EXPECT_THAT(target->ReadLoads({key.table, key.group_name, "another id"}), IsEmpty());
}

TEST_F(SqliteLoadsTest, CommitsNoRowsWhereAUsersTableIsInTheWay) {
  Sql("CREATE TABLE t (a); CREATE TABLE trailgate_checkpoint_loads (a)");
  EXPECT_THAT(target->ReadLoads(key), IsEmpty());
  ASSERT_FALSE(target->Write(Plan({.assign = {{0}}}, {"1"})));
  EXPECT_THAT([&] { Save({LoadOf("t")}); }, FailsWith(ErrorCode::kInUse));
  EXPECT_THAT(Sql("SELECT count(*) FROM t"), ElementsAre("0"));
}

TEST_F(SqliteLoadsTest, RefusesARowThatIsNewerOrEdited) {
  Save({LoadOf("a")});
  Sql("UPDATE trailgate_checkpoint_loads SET load_state = 9");
  EXPECT_THAT([&] { return target->ReadLoads(key); }, FailsWith(ErrorCode::kDamaged));
  Sql("UPDATE trailgate_checkpoint_loads SET version = 2");
  EXPECT_THAT([&] { return target->ReadLoads(key); }, FailsWith(ErrorCode::kNotSupported));
}

TEST_F(SqliteLoadsTest, GoWithTheCheckpointAndItsTable) {
  Save({LoadOf("a")});
  target->DeleteCheckpoint(key);
  EXPECT_THAT(target->ReadLoads(key), IsEmpty());
  target->DropCheckpointTable({.table = {key.table.name}});
  EXPECT_THAT(Sql("SELECT name FROM sqlite_schema"), IsEmpty());
}

TEST(LoadTableTest, CutsALongNameBetweenCharacters) {
  const std::string start(56, 'x');
  EXPECT_EQ(sql::LoadTableOf({"s", start + "éé"}).name, start + "_loads");
}

}  // namespace
}  // namespace trailgate::sqlite
