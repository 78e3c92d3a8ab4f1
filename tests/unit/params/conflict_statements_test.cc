#include "params/parameter_files.h"

namespace trailgate {
namespace {

class ConflictStatementsTest : public ParameterFileTest {
 protected:
  static GroupSettings LoadMap(const std::string& options) {
    return LoadReplicat("MAP a, TARGET b, " + options + ";");
  }
};

TEST_F(ConflictStatementsTest, ReadsComparedColumnsAndNamedResolutions) {
  const ConflictClauses clauses =
      LoadMap(
          "comparecols (on update keyincluding (a, b) on delete all),\n"
          "ResolveConflict (UpdateRowExists, (sums, UseDelta, Cols (a, b)),\n"
          "  (Default, UseMaxEq (t))),\n"
          "RESOLVECONFLICT (DELETEROWMISSING (DEFAULT DISCARD))")
          .rules.at(0)
          .conflicts.value_or(ConflictClauses());

  EXPECT_EQ(clauses.compared.on_update.value_or(ColumnChoice()).columns.size(), 2U);
  EXPECT_EQ(clauses.compared.on_delete.value_or(ColumnChoice()).kind,
            ColumnChoice::Kind::kAllExcluding);
  const std::vector<Resolution>& updates = clauses.For(Conflict::kUpdateRowExists);
  ASSERT_EQ(updates.size(), 2U);
  EXPECT_EQ(updates[0].method, Resolution::Method::kUseDelta);
  EXPECT_EQ(updates[0].columns.size(), 2U);
  EXPECT_EQ(updates[1].method, Resolution::Method::kUseMax);
  EXPECT_TRUE(updates[1].takes_ties);
  EXPECT_EQ(clauses.For(Conflict::kDeleteRowMissing).at(0).method, Resolution::Method::kDiscard);
  EXPECT_TRUE(clauses.For(Conflict::kInsertRowExists).empty());
}

TEST_F(ConflictStatementsTest, RefusesRulesThatMakeNoSense) {
  ExpectRefused(
      LoadMap,
      {
          {"COMPARECOLS (ON INSERT ALL)", "ON UPDATE ALL"},
          {"COMPARECOLS (ON UPDATE ALL, ON UPDATE KEY)", "ON UPDATE is given twice"},
          {"RESOLVECONFLICT (UPDATEROWEXIST, (DEFAULT, IGNORE))", "UPDATEROWEXISTS"},
          {"RESOLVECONFLICT (INSERTROWEXISTS, (DEFAULT, USEDELTA))", "USEDELTA cannot resolve"},
          {"RESOLVECONFLICT (DELETEROWMISSING, (DEFAULT, OVERWRITE))", "OVERWRITE cannot resolve"},
          {"RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, USEMAX))", "USEMAX (column)"},
          {"RESOLVECONFLICT (UPDATEROWEXISTS, (USEMAX (t)))", "DEFAULT or a name"},
          {"RESOLVECONFLICT (DELETEROWEXISTS, (x, IGNORE, COLS (a)))", "about a whole row"},
          {"RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, IGNORE), (x, DISCARD))", "two resolutions"},
      });
  ExpectRefused(LoadExtract, {{"TABLE a, COMPARECOLS (ON UPDATE ALL);", "no meaning in TABLE"}});
}

}  // namespace
}  // namespace trailgate
