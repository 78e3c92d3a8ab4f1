#include "mapping/ddl_capture.h"

#include <gmock/gmock.h>

#include "mapping/ddl_samples.h"
#include "mapping/describe_ddl.h"
#include "support/recorded_log.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using enum SchemaChange::Kind;

class DdlCaptureTest : public testing::Test {
 protected:
  static Ddl Altering(std::vector<SchemaChange> changes) {
    return {.operation = "ALTER",
            .object_type = "TABLE",
            .statement = "as written, with secret",
            .table = {{"s", "t"}},
            .changes = std::move(changes),
            .native = "native, with secret"};
  }

  static Ddl Renaming() {
    Ddl ddl = Altering({{.kind = kRenameTable}});
    ddl.new_name = ListedTable{{"s", "u"}};
    return ddl;
  }

  std::vector<DdlCapture::Output> Outputs(const std::string& rules, const Ddl& ddl) {
    const GroupSettings settings = ExtractWith(rules);
    return DdlCapture(settings, ddl).Outputs(log_);
  }

  // Each output's trail and changes. A ? marks a name that is not captured.
  std::vector<std::string> Routed(const std::string& rules, const Ddl& ddl) {
    std::vector<std::string> lines;
    for (const auto& [trail, written] : Outputs(rules, ddl)) {
      lines.push_back(std::to_string(trail) + (written.from_uncaptured ? " ?" : " ") +
                      RestateDdl(written) + (written.to_uncaptured ? "?" : ""));
    }
    return lines;
  }

  RecordedLog log_;
};

TEST_F(DdlCaptureTest, GoesOnceToEachTrailThatTakesItsTable) {
  const Ddl ddl = Altering({{.kind = kDropColumn, .name = "c"}});
  const std::string rules =
      "ALLOWDUPTARGETMAP\nTABLE s.*;\nTABLE s.t;\nEXTTRAIL bb\nTABLE s.other;\n"
      "EXTTRAIL cc\nTABLE s.*, TARGET x.*;";
  EXPECT_THAT(Routed(rules, ddl),
              ElementsAre("0 ALTER TABLE s.t: DROP COLUMN c", "2 ALTER TABLE x.t: DROP COLUMN c"));
  EXPECT_EQ(Outputs(rules, ddl).back().ddl.native, ddl.native);
}

TEST_F(DdlCaptureTest, MarksAnExcludedTableAsUncapturedEvenForAPumpThatTakesAll) {
  const Ddl upstream = Outputs("TABLEEXCLUDE s.t\nTABLE s.*;", Altering({})).at(0).ddl;
  EXPECT_TRUE(IsOfUncapturedTable(upstream));
  EXPECT_FALSE(DdlCapture(ExtractWith("TABLE *.*;"), upstream).IsMapped());
}

TEST_F(DdlCaptureTest, ShowsARenameThatEntersOrLeavesATrail) {
  EXPECT_THAT(
      Routed("TABLE s.t, TARGET x.a;\nEXTTRAIL bb\nTABLE s.u, TARGET x.b;", Renaming()),
      ElementsAre("0 ALTER TABLE x.a: RENAME TO s.u?", "1 ?ALTER TABLE s.t: RENAME TO x.b"));
  EXPECT_THAT(Routed("TABLE s.*, TARGET x.*;", Renaming()),
              ElementsAre("0 ALTER TABLE x.t: RENAME TO x.u"));
  EXPECT_THAT(Routed("TABLE s.t;\nTABLE s.u;", Renaming()),
              ElementsAre("0 ALTER TABLE s.t: RENAME TO s.u"));
  EXPECT_THAT(
      Routed("TABLE s.t, WHERE (id > 1);\nTABLE s.u;", Renaming()),
      ElementsAre("0 ALTER TABLE s.t: RENAME TO s.u?", "0 ?ALTER TABLE s.t: RENAME TO s.u"));
  EXPECT_THAT(Routed("TABLE s.*, TARGET x.merged;", Renaming()), IsEmpty());
}

TEST_F(DdlCaptureTest, SaysWhenTheTrailHasRowsThatTheSourceLacks) {
  const Ddl drop = Altering({{.kind = kDropTable}});
  for (const char* const rules : {"TABLE s.*, TARGET x.merged;", "IGNOREDELETES\nTABLE s.*;"}) {
    EXPECT_TRUE(Outputs(rules, drop).at(0).ddl.has_other_rows) << rules;
  }
  EXPECT_FALSE(Outputs("TABLE s.*, TARGET x.*;", drop).at(0).ddl.has_other_rows);
}

TEST_F(DdlCaptureTest, LeavesNoTraceOfAColumnThatIsLeftOut) {
  const Ddl ddl = Altering({{.kind = kAddColumn, .column = {"secret"}, .old_rows = "secret"},
                            {.kind = kSetDefault, .column = {"note"}},
                            {.kind = kAddIndex, .name = "both", .columns = {"note", "secret"}},
                            {.kind = kUnportable, .name = "check on secret"}});
  for (const char* const rules : {"TABLE s.t, COLSEXCEPT (SECRET);", "TABLE s.t, COLS (id, note);",
                                  "TABLE s.t, TARGET s.t, COLMAP (USEDEFAULTS, secret = 'x');"}) {
    const Ddl written = Outputs(rules, ddl).at(0).ddl;
    EXPECT_EQ(written.statement, "ALTER TABLE s.t: ALTER COLUMN note SET DEFAULT");
    EXPECT_EQ(written.changes.size(), 1) << rules;
    EXPECT_EQ(written.native, "") << rules;
  }
}

TEST_F(DdlCaptureTest, KeepsNewLabelsOfATypeThatTheOtherColumnsMayHave) {
  Ddl ddl = Altering({{.kind = kUnportable, .name = "type mood"}});
  ddl.object_type = "TYPE";
  EXPECT_EQ(Outputs("TABLE s.t, COLSEXCEPT (c);", ddl).at(0).ddl.native, ddl.native);
}

TEST_F(DdlCaptureTest, PassesOnARewriteOfALeftOutColumnOnlyIfSomethingReadsIt) {
  Ddl ddl = Altering({{.kind = kRetypeColumn, .column = {"secret"}}});
  ddl.rewrite = Ddl::Rewrite::kAlways;
  EXPECT_THAT(Outputs("TABLE s.t, COLSEXCEPT (secret);", ddl), IsEmpty());
  EXPECT_EQ(Outputs("TABLE s.t, COLSEXCEPT (secret), WHERE (secret > 0);", ddl).at(0).ddl.rewrite,
            Ddl::Rewrite::kAlways);
}

TEST_F(DdlCaptureTest, RefusesAColumnThatIsRenamedAcrossTheList) {
  const Ddl ddl = Altering({{.kind = kRenameColumn, .name = "a", .new_name = "b"}});
  for (const char* const rules : {"TABLE s.t, COLS (id, a);", "TABLE s.t, COLS (id, b);"}) {
    const Ddl written = Outputs(rules, ddl).at(0).ddl;
    EXPECT_THAT(written.why_refused, Not(IsEmpty())) << rules;
    EXPECT_THAT(written.changes, IsEmpty()) << rules;
  }
  EXPECT_THROW(std::ignore = Outputs("TABLE s.t, COLSEXCEPT (a);", ddl), Error);
  EXPECT_THAT(Outputs("TABLE s.t, COLSEXCEPT (b);", ddl), IsEmpty());
}

TEST_F(DdlCaptureTest, NamesAParentAsItsOwnTrailHasIt) {
  Ddl ddl = Altering({{.kind = kAddForeignKey, .columns = {"c"}, .other_columns = {"code"}}});
  ddl.others = {{{"s", "parent"}}};
  const auto parent = [&](const std::string& rules) {
    return Outputs("TABLE s.t;\n" + rules, ddl).at(0).ddl.others.at(0).name.name;
  };
  EXPECT_EQ(parent("TABLE s.parent, TARGET x.mother;"), "mother");
  EXPECT_EQ(parent("TABLE s.parent, COLSEXCEPT (code);"), "");
  EXPECT_EQ(parent("EXTTRAIL bb\nTABLE s.parent;"), "");
}

TEST_F(DdlCaptureTest, WarnsOfANewTableWhoseColumnsAColmapChooses) {
  EXPECT_THAT(Outputs("TABLE s.*, TARGET s.*, COLMAP (USEDEFAULTS, site = 1);",
                      Altering({{.kind = kCreateTable}})),
              IsEmpty());
  EXPECT_THAT(log_.text, HasSubstr("by hand"));
}

}  // namespace
}  // namespace trailgate
