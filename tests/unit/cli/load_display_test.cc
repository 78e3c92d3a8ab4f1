#include "cli/load_display.h"

#include <gmock/gmock.h>

#include <sstream>

namespace trailgate {
namespace {

using std::chrono::seconds;

TEST(LoadDisplayTest, WritesRateAndTimeLeftOnPlainLines) {
  std::ostringstream out;
  LoadDisplay display(out, /*terminal=*/false);
  const SteadyClock::time_point start = SteadyClock::now();
  std::vector<LoadProgress> tables = {
      {.pair = {.target = {"shop", "orders"}}, .expected_rows = 1000}};
  display.Show(tables, start);
  tables[0] = {tables[0].pair, LoadProgress::Phase::kCopying, 250, 10 << 20, 1000};
  display.Show(tables, start + seconds(1));
  display.Show(tables, start + seconds(5));
  tables[0] = {tables[0].pair, LoadProgress::Phase::kDone, 900, 36 << 20, 1000};
  display.Finish(tables, start + seconds(18));

  EXPECT_EQ(out.str(),
            "Loading 1 table.\n"
            "Loading: 25%, 250 rows, 2.0 MB/s, 00:00:15 left.\n"
            "  shop.orders: 900 rows\n"
            "Loaded 1 table: 900 rows, 36.0 MB in 18.0 s.\n");
}

TEST(LoadDisplayTest, NeverCallsATableCompleteByAGuess) {
  std::ostringstream out;
  LoadDisplay display(out, /*terminal=*/true);
  const std::vector<LoadProgress> tables = {
      {{.target = {"", "a\x1b[2J"}}, LoadProgress::Phase::kCopying, 5000, 1, 10}};
  display.Show(tables);
  EXPECT_THAT(out.str(), testing::HasSubstr(" 99%  5000 rows"));
  EXPECT_THAT(out.str(), testing::Not(testing::HasSubstr("\x1b[2J")));
}

}  // namespace
}  // namespace trailgate
