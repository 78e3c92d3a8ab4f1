#include <xxhash.h>

#include "trail/block.h"
#include "trail/encoding.h"
#include "trail/trail_fixture.h"

namespace trailgate {
namespace {

using std::literals::operator""sv;

class TrailDamageTest : public TrailFixture {
 protected:
  // Files 0 and 1 hold transactions 1 to 3 and 4 to 6, each in its own block.
  TrailDamageTest() {
    Restart();
    WriteSynced({1, 2, 3});
    Restart();
    WriteSynced({4, 5, 6});
    writer.reset();
    ends = ReadFrom().ends;
  }

  static void Flip(const char* path, std::size_t offset) {
    std::string bytes = Contents(path);
    bytes.at(offset) ^= 0x10;
    Overwrite(path, bytes);
  }

  // Adds a block with right checksums, as a later release might write.
  static void AppendBlock(std::string_view payload, std::uint32_t flags = trail::kEndsAtBoundary) {
    const trail::TrailFile file(kPrefix, 1, O_RDWR);
    std::string block = std::string(trail::kBlockHeaderBytes, '\0').append(payload);
    trail::SealBlock(file.SeedAt(file.Size()), flags, block);
    file.WriteAt(file.Size(), block);
    std::filesystem::remove(kHead);
  }

  std::vector<TrailPosition> ends;
};

TEST_F(TrailDamageTest, AnyChangedByteStopsTheReaderAfterWhatPrecedesIt) {
  for (std::size_t offset = 0; offset < ends[2].offset; ++offset) {
    std::vector<Csn> intact;
    while (ends[intact.size()].offset <= offset) {
      intact.push_back(intact.size() + 1);
    }
    Flip(kFile0, offset);
    ASSERT_THAT(ReadFrom(), GaveThenFailed(intact, ErrorCode::kDamaged, kFile0)) << offset;
    Flip(kFile0, offset);
  }
}

TEST_F(TrailDamageTest, DamageInTheLastFileIsNeverTakenForATornTail) {
  Flip(kFile1, ends[5].offset - 1);
  const std::string damaged = Contents(kFile1);
  for (const char* const round : {"with a head", "without one"}) {
    SCOPED_TRACE(round);
    EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2, 3, 4, 5}, ErrorCode::kDamaged, kFile1));
    EXPECT_THAT([&] { Restart(); }, FailsWith(ErrorCode::kDamaged, kFile1));
    EXPECT_EQ(Contents(kFile1), damaged);
    std::filesystem::remove(kHead);
  }
}

TEST_F(TrailDamageTest, NoticesAFinishedFileCutShort) {
  for (const std::uint64_t size : {ends[1].offset + 30, ends[1].offset + 3, ends[1].offset}) {
    std::filesystem::resize_file(kFile0, size);
    EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2}, ErrorCode::kDamaged, kFile0));
  }
}

TEST_F(TrailDamageTest, NoticesTheLastFileCutShort) {
  std::filesystem::resize_file(kFile1, ends[4].offset);
  EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2, 3, 4, 5}, ErrorCode::kDamaged, kFile1));
  EXPECT_THAT([&] { Restart(); }, FailsWith(ErrorCode::kDamaged, kFile1));
}

TEST_F(TrailDamageTest, NoticesAMissingFile) {
  std::filesystem::remove(kFile1);
  EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2, 3}, ErrorCode::kGap, kFile1));
  EXPECT_THAT([&] { Restart(); }, FailsWith(ErrorCode::kGap, kFile1));
}

TEST_F(TrailDamageTest, NoticesABlockInTheWrongPlace) {
  std::string bytes = Contents(kFile0);
  const std::size_t size = ends[1].offset - ends[0].offset;
  Overwrite(kFile0, bytes.replace(ends[1].offset, size, bytes.substr(ends[0].offset, size)));
  EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2}, ErrorCode::kDamaged, "checksum"));
}

TEST_F(TrailDamageTest, NoticesARenamedFile) {
  Overwrite(kFile1, Contents(kFile0));
  EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2, 3}, ErrorCode::kDamaged, "file number 0"));
}

TEST_F(TrailDamageTest, NoticesAFileOfAnotherTrail) {
  Overwrite(kFile1, EncodeFileHeader({.trail_id = "other", .sequence = 1}));
  EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2, 3}, ErrorCode::kDamaged, "another trail"));
  EXPECT_THAT([&] { Restart(); }, FailsWith(ErrorCode::kDamaged, "another trail"));
}

TEST_F(TrailDamageTest, TheWriterRebuildsADamagedHead) {
  Flip(kHead, 20);
  EXPECT_THAT(ReadFrom(), GaveThenFailed({}, ErrorCode::kDamaged, kHead));
  EXPECT_EQ(Restart().source_position.csn, 6);
  EXPECT_THAT(ReadFrom(), Gave({1, 2, 3, 4, 5, 6}));
}

TEST_F(TrailDamageTest, TellsANewerVersionFromDamage) {
  std::string bytes = Contents(kFile1);
  const std::size_t checksum_at = trail::TrailFile(kPrefix, 1, O_RDONLY).FirstBlock() - 8;
  bytes[8] = 2;
  trail::ByteWriter(&bytes[checksum_at]).Fixed(XXH3_64bits(bytes.data(), checksum_at));
  Overwrite(kFile1, bytes);
  EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2, 3}, ErrorCode::kNotSupported, "version 2"));
}

TEST_F(TrailDamageTest, AnUnknownBlockFlagStopsReaderAndWriter) {
  AppendBlock("", 4);
  EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2, 3, 4, 5, 6}, ErrorCode::kNotSupported, "flag 4"));
  EXPECT_THAT([&] { Restart(); }, FailsWith(ErrorCode::kNotSupported, "flag 4"));
}

TEST_F(TrailDamageTest, SkipsAnOptionalFieldAndStopsAtARequiredOne) {
  AppendBlock("\4\5\7\0\2\1x"sv);
  AppendBlock("\4\5\10\0\3\1x"sv);
  EXPECT_THAT(ReadFrom(ends[5]), GaveThenFailed({7}, ErrorCode::kNotSupported, "field 3"));
}

TEST_F(TrailDamageTest, StopsAtAnUnknownRecordAfterThoseInItsBlock) {
  AppendBlock("\4\2\7\0\10\0\4\2\10\0"sv);
  EXPECT_THAT(ReadFrom(ends[5]), GaveThenFailed({7}, ErrorCode::kNotSupported, "record type 8"));
}

TEST_F(TrailDamageTest, StopsAtARowOfAnUndescribedTable) {
  AppendBlock("\2\4\1\11\0\0"sv);
  EXPECT_THAT(ReadFrom(ends[5]), GaveThenFailed({}, ErrorCode::kDamaged, "malformed"));
}

}  // namespace
}  // namespace trailgate
