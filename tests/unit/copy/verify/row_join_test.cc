#include "copy/verify/row_join.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <map>

#include "support/scratch_folder.h"

namespace trailgate::verify {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

class RowJoinTest : public ::testing::Test {
 protected:
  static Subject KeyAndValue() {
    return {.columns = std::vector<Subject::Column>(2),
            .compared = 2,
            .key = {0},
            .key_kind = Subject::KeyKind::kDeclared};
  }

  void Add(bool expected, const std::string& key, const std::string& value) {
    const std::array row = {Value(key), Value(value)};
    const std::uint64_t hash = judge_.KeyHash(row);
    expected ? join_.AddExpected(hash, row) : join_.AddFound(hash, row);
  }

  // By key: the kind of difference, and how often.
  std::map<std::string, std::pair<DifferenceKind, std::uint64_t>> Differences() {
    std::map<std::string, std::pair<DifferenceKind, std::uint64_t>> found;
    join_.Run([&] { return MakeMirrorRows(subject_, judge_); },
              [&](const Difference& difference) {
                const Row row = difference.found.empty() ? difference.expected : difference.found;
                auto& [kind, copies] = found[std::string(row[0].Text())];
                kind = difference.kind;
                copies += difference.copies;
              });
    return found;
  }

  ScratchFolder home_;
  Subject subject_ = KeyAndValue();
  RowJudge judge_{subject_};
  RowJoin join_{subject_, 16'384};
};

TEST_F(RowJoinTest, FindsEachDifferenceOnceAmongRowsThatOutgrowItsMemory) {
  const std::string filler(600, 'x');
  for (int key = 0; key < 6000; ++key) {
    Add(true, std::to_string(key), filler);
    Add(false, std::to_string(key + 1), key == 41 ? "other" : filler);
  }

  EXPECT_THAT(Differences(), ElementsAre(Pair("0", Pair(DifferenceKind::kMissing, 1)),
                                         Pair("42", Pair(DifferenceKind::kChanged, 1)),
                                         Pair("6000", Pair(DifferenceKind::kExtra, 1))));
  EXPECT_TRUE(PathExists("dirtmp"));
  EXPECT_THAT(ListFolder("dirtmp"), IsEmpty());
}

TEST_F(RowJoinTest, CountsEqualRowsWithoutKeepingThem) {
  for (int copy = 0; copy < 30'000; ++copy) {
    Add(copy < 14'999, "same", "row");
  }

  EXPECT_THAT(Differences(), ElementsAre(Pair("same", Pair(DifferenceKind::kExtra, 2))));
}

}  // namespace
}  // namespace trailgate::verify
