#include <fcntl.h>

#include <array>

#include "base/digits.h"
#include "base/file.h"
#include "base/percent.h"
#include "base/spelling.h"
#include "base/storage.h"
#include "base/text.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

TEST(ErrorTest, ShowsPlaceCauseAndRemedy) {
  EXPECT_STREQ(Error(ErrorCode::kIo, "cause", "fix", {"a.prm", 3, 7}).what(),
               "a.prm:3:7: error: cause\n  remedy: fix");
  EXPECT_STREQ(Error(ErrorCode::kIo, "cause").what(), "error: cause");
}

TEST(ErrorTest, KeepsItsOwnPlaceOnlyIfAsked) {
  const Error placed = Error(ErrorCode::kIo, "cause", "fix").AtIfUnplaced({"a.prm", 3});
  EXPECT_STREQ(placed.AtIfUnplaced({"b.prm"}).what(), "a.prm:3: error: cause\n  remedy: fix");
  EXPECT_EQ(placed.At({"b.prm"}).Where().file, "b.prm");
}

TEST(DigitsTest, FillTheirWidthAndNoMore) {
  const auto written = [](std::uint64_t number, std::size_t width) {
    std::string text(width + 1, '.');
    EXPECT_EQ(WriteDigits(text.data(), number, width), &text.back());
    return text;
  };
  EXPECT_EQ(written(7, 0), ".");
  EXPECT_EQ(written(7, 1), "7.");
  EXPECT_EQ(written(709, 6), "000709.");
  EXPECT_EQ(written(12345, 3), "345.");
  EXPECT_EQ(written(UINT64_MAX, 21), "018446744073709551615.");
}

TEST(TextTest, CuttingSplitsNoCharacter) {
  EXPECT_EQ(CutToBytes("a€", 3), "a");
  EXPECT_EQ(CutToBytes("a€b", 4), "a€");
  EXPECT_EQ(CutToBytes("€", 2), "");
  EXPECT_EQ(CutToBytes("€", 9), "€");
}

TEST(SpellingTest, SuggestsOnlyWhatIsNear) {
  const std::array<std::string_view, 3> words = {"EXTTRAIL", "EXTRACT", "TABLE"};
  EXPECT_EQ(NearestSpelling("extrail", words), "EXTTRAIL");
  EXPECT_EQ(NearestSpelling("TABEL", words), "TABLE");
  EXPECT_EQ(NearestSpelling("PASSWORD", words), std::nullopt);
}

TEST(TextTest, QuotingDoublesOnlyItsOwnQuote) {
  EXPECT_EQ(Quoted(R"(a"b'c)", '"'), R"("a""b'c")");
}

TEST(PercentTest, DecodesOnceAndLeavesABarePercent) {
  EXPECT_EQ(PercentDecoded("a%2fb%2F%2541"), "a/b/%41");
  EXPECT_FALSE(HasBarePercent("a%2fb%25"));
  for (const std::string_view bare : {"%", "a%4", "%4g", "%%"}) {
    EXPECT_TRUE(HasBarePercent(bare));
    EXPECT_EQ(PercentDecoded(bare), bare);
  }
}

TEST(StorageTest, ViewsOutliveTheStorageThatSharedThem) {
  const std::string large(100'000, 'x');
  Storage keeper;
  std::vector<std::string_view> views;
  {
    Storage first;
    views = {first.Copy("abc"), first.Copy(large), first.Copy("")};
    keeper.KeepAll(first);
  }
  EXPECT_THAT(views, testing::ElementsAre("abc", large, ""));
  EXPECT_GT(keeper.Bytes(), large.size());
}

TEST(StorageTest, AlignsAnArrayAfterAnOddText) {
  Storage storage;
  EXPECT_EQ(storage.Copy("odd"), "odd");
  const std::span<double> array = storage.AllocateArray<double>(2);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(array.data()) % alignof(double), 0);
}

TEST(FileTest, ReplacingLeavesOnlyTheNewContents) {
  const ScratchFolder folder;
  CreateFolders("a/b");
  ReplaceFileDurably("a/b/f", "a long text");
  ReplaceFileDurably("a/b/f", "short");
  EXPECT_EQ(ReadWholeFile("a/b/f", 5), "short");
  EXPECT_THAT(ListFolder("a/b"), testing::ElementsAre("f"));
  EXPECT_THAT([] { return ReadWholeFile("a/b/f", 4); }, FailsWith(ErrorCode::kInvalidInput));
}

TEST(FileTest, AMissingPathIsNamed) {
  const ScratchFolder folder;
  EXPECT_FALSE(PathExists("gone"));
  EXPECT_TRUE(ListFolder("gone").empty());
  EXPECT_THAT([] { return File("gone", O_RDONLY); }, FailsWith(ErrorCode::kNotFound, "gone"));
}

TEST(FileTest, ALockHasOneHolder) {
  const ScratchFolder folder;
  const File second("lock", O_RDWR | O_CREAT);
  {
    const File first("lock", O_RDWR);
    ASSERT_TRUE(first.TryLock());
    EXPECT_FALSE(second.TryLock());
  }
  EXPECT_TRUE(second.TryLock());
}

}  // namespace
}  // namespace trailgate
