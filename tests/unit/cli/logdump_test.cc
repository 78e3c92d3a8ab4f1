#include "cli/logdump/logdump.h"

#include <gmock/gmock.h>

#include <sstream>

#include "support/sample_trail.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class LogdumpTest : public testing::Test {
 protected:
  LogdumpTest() {
    SampleTrail trail;
    trail.Insert(1, "orders", 3, "first");
    second_ = trail.Insert(2, "items", 1, "\x1b[2J\xff");
    trail.Insert(3, "orders", 2, "third");
  }

  static std::string Run(const std::string& commands) {
    std::istringstream in("OPEN ./dirdat/aa000000000\n" + commands);
    std::ostringstream out;
    const bool succeeded = RunLogdumpScript(in, out, out);
    return out.str() + (succeeded ? "" : "FAILED");
  }

  ScratchFolder home_;
  TrailPosition second_;
};

TEST_F(LogdumpTest, StepsForwardAndBack) {
  EXPECT_THAT(Run("n 2"), AllOf(HasSubstr("id='2', note='first'"), Not(HasSubstr("id='3'"))));
  EXPECT_THAT(Run("pos eof; pos rev; n; n 2"),
              ContainsRegex("id='2', note='third'.*id='1', note='third'.*shop.items"));
  EXPECT_THAT(Run("pos " + std::to_string(second_.offset - 1) + "; n"), HasSubstr("shop.items"));
  EXPECT_THAT(Run("ghdr on; sfet"), AllOf(HasSubstr("id='3'"), HasSubstr("(x02)")));
  EXPECT_THAT(Run("sfts 2025-03-04 09:02:30Z"), HasSubstr("id='1', note='third'"));
}

TEST_F(LogdumpTest, CountsWhatTheFiltersLetThrough) {
  EXPECT_THAT(Run("count"), HasSubstr("has 6 records"));
  EXPECT_THAT(Run("filter inc filename shop.items; filter string 'third'; count"),
              HasSubstr("has 3 records"));
  EXPECT_THAT(Run("filter filename orders; filter key 1; filter match all; count"),
              HasSubstr("has 2 records"));
  EXPECT_THAT(Run("filter exclude rectype 5; count"), HasSubstr("has 0 records"));
}

TEST_F(LogdumpTest, ShowsFiltersAndCountsSchemaChanges) {
  // This starts the second file.
  SampleTrail trail;
  trail.Insert(4, "orders");
  trail.Alter(5, {.statement = "alter table items drop note -- \x1b[2J",
                  .table = {{"shop", "items"}},
                  .changes = {{.kind = SchemaChange::Kind::kDropColumn, .name = "note"}}});

  EXPECT_THAT(Run("nt; filter rectype ddl; detail on; ghdr on; n"),
              AllOf(HasSubstr("Name: shop.items"), HasSubstr(R"(drop note -- \x1b[2J')"),
                    HasSubstr("Change: DROP COLUMN note"), HasSubstr("160")));
  EXPECT_THAT(Run("nt; count"), ContainsRegex("has 2 records.*DDL +1"));
  EXPECT_THAT(Run("nt; filter string 'drop note'; count"), HasSubstr("has 1 records"));
  EXPECT_THAT(Run("nt; filter filename items; count"), HasSubstr("has 1 records"));
}

TEST_F(LogdumpTest, NeverPrintsAControlCharacter) {
  EXPECT_THAT(Run("detail data; n 9"),
              AllOf(HasSubstr(R"(note = '\x1b[2J\xff')"), Not(HasSubstr("\x1b"))));
}

TEST_F(LogdumpTest, GoesOnAfterAMistakeAndFails) {
  EXPECT_THAT(Run("cuont\ncount"), ContainsRegex("write COUNT.*6 records.*FAILED"));
  EXPECT_THAT(Run("log to dirdat/aa000000000"), HasSubstr("FAILED"));
}

}  // namespace
}  // namespace trailgate
