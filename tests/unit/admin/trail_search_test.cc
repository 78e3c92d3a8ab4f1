#include "admin/trail_search.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include "admin/command_text.h"
#include "base/file.h"
#include "support/fails_with.h"
#include "support/sample_trail.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

using testing::ElementsAre;

class TrailSearchTest : public testing::Test {
 protected:
  std::vector<Csn> Search(TrailSearch search) {
    search.path = "dirdat/aa";
    found_.clear();
    SearchTrail(search, [&](const TrailChange& change) {
      found_.push_back(change.transaction.csn);
      return true;
    });
    return found_;
  }

  ScratchFolder home_;
  std::vector<Csn> found_;
};

TEST_F(TrailSearchTest, FiltersByTableKeyTimeAndCsnAcrossFiles) {
  SampleTrail trail(1);
  trail.Insert(1, "orders");
  trail.Insert(2, "items", 2, "gift");
  trail.Insert(3, "orders");

  EXPECT_THAT(Search({.tests = {TestForTable({.table = {"ORD*"}})}}), ElementsAre(1, 3));
  EXPECT_THAT(Search({.tests = {TestForKey("2")}}), ElementsAre(2));
  EXPECT_THAT(Search({.tests = {TestForKey("NOTE=gift")}}), ElementsAre(2, 2));
  EXPECT_THAT(Search({.first_csn = 2, .last_csn = 2}), ElementsAre(2, 2));
  EXPECT_THAT(Search({.first_time = ParseTime("2025-03-04T10:03+01:00")}), ElementsAre(3));
}

TEST_F(TrailSearchTest, KnowsTheLastChangeOfATransactionThatSpansBatches) {
  SampleTrail trail;
  trail.Insert(1, "orders", 50, std::string(100'000, 'x'));
  const TrailPosition second = trail.Insert(2, "orders");
  TrailScanner scanner("dirdat/aa000000000");

  std::vector<std::uint64_t> last_numbers;
  while (const TrailChange* const change = scanner.Next()) {
    if (change->is_last) {
      last_numbers.push_back(change->number);
    }
  }
  EXPECT_THAT(last_numbers, ElementsAre(50, 1));

  scanner.Seek(second.offset - 1);
  const TrailChange* const change = scanner.Next();
  ASSERT_NE(change, nullptr);
  EXPECT_EQ(change->position, second);
}

TEST_F(TrailSearchTest, GivesWhatPrecedesDamageAndThenNamesIt) {
  SampleTrail trail;
  trail.Insert(1, "orders");
  const TrailPosition second = trail.Insert(2, "orders");
  trail.Insert(3, "orders");
  File("dirdat/aa000000000", O_WRONLY).WriteAt(second.offset + 30, "??");

  EXPECT_THAT([&] { Search({}); }, FailsWith(ErrorCode::kDamaged, "aa000000000"));
  EXPECT_THAT(found_, ElementsAre(1));
}

TEST_F(TrailSearchTest, DoesNotPassOverAMissingFile) {
  SampleTrail trail(1);
  for (Csn csn = 1; csn <= 4; ++csn) {
    trail.Insert(csn, "orders");
  }
  std::filesystem::remove("dirdat/aa000000002");

  EXPECT_THAT([&] { Search({}); }, FailsWith(ErrorCode::kGap, "is missing"));
}

}  // namespace
}  // namespace trailgate
