#include "trail/block.h"
#include "trail/trail_files.h"
#include "trail/trail_fixture.h"

namespace trailgate {
namespace {

using testing::HasSubstr;
using testing::Not;

class TrailEncryptionTest : public TrailFixture {
 protected:
  TrailEncryptionTest() {
    Restart();
    writer->UseKey("one");
    WriteSynced({1, 2, 3});
  }

  static std::vector<trail::Block> Blocks() {
    const trail::TrailFile file(kPrefix, 0, O_RDONLY);
    trail::BlockWalker walker(file, file.FirstBlock());
    std::vector<trail::Block> blocks;
    while (const std::optional<trail::Block> block = walker.Next()) {
      blocks.push_back(*block);
    }
    return blocks;
  }

  // With right checksums, which need no key.
  static void Forge(const trail::Block& block, std::string bytes) {
    const trail::TrailFile file(kPrefix, 0, O_RDWR);
    trail::SealBlock(file.SeedAt(block.offset), block.flags, bytes);
    file.WriteAt(block.offset, bytes);
  }
};

TEST_F(TrailEncryptionTest, HidesRowsAndTablesAndNamesItsKey) {
  EXPECT_THAT(Contents(kFile0), Not(testing::AnyOf(HasSubstr("xxxxx"), HasSubstr("orders"))));
  EXPECT_THAT(ReadFrom(), Gave({1, 2, 3}));
  const auto file = OpenTrailFile(kFile0, {});
  EXPECT_EQ(file->Header().encryption.value_or(TrailFileHeader::Encryption()).key_name, "one");
}

TEST_F(TrailEncryptionTest, StatesItsEndWithoutTheKey) {
  BeginWithRow(4, 1 << 20);
  writer.reset();
  const SourcePosition end{3, "after 3"};
  EXPECT_EQ(FindTrailExtent(kPrefix).value_or(TrailExtent()).source_position, end);
  EXPECT_EQ(OpenLocalStore(kPrefix)->Recover().value_or(StoredEnd()).source_position, end);
}

TEST_F(TrailEncryptionTest, TellsAWrongKeyFromAMissingOne) {
  EXPECT_THAT(ReadFrom({}, [](std::string_view) { return TestKey("two"); }),
              GaveThenFailed({}, ErrorCode::kPermissionDenied, "with key one, and this home's"));
  EXPECT_THAT(ReadFrom({}, [](std::string_view) { return TestKey("lost"); }),
              GaveThenFailed({}, ErrorCode::kNotFound, "with key one, and there is no such key"));
  EXPECT_THAT([&] { writer->UseKey("lost"); }, FailsWith(ErrorCode::kNotFound, "no such key"));
}

TEST_F(TrailEncryptionTest, EachChangeOfKeyStartsAFile) {
  writer->UseKey("one");
  WriteSynced({4});
  writer->UseKey(std::nullopt);
  WriteSynced({5});
  writer->UseKey("");
  WriteSynced({6});

  EXPECT_THAT(ReadFrom(), Gave({1, 2, 3, 4, 5, 6}));
  EXPECT_THAT(Contents(kFile1), HasSubstr("xxxxx"));
  EXPECT_THAT(ReadFrom({1, 0}, {}), GaveThenFailed({5}, ErrorCode::kNotFound, "the master key"));
}

TEST_F(TrailEncryptionTest, NeverContinuesAClearFileOnceItHasAKey) {
  Restart();
  writer->Append(HeartbeatRecord{4, "idle"});
  writer->Sync();
  writer->UseKey("one");
  writer->Recover();
  WriteSynced({5});
  EXPECT_THAT(Contents(kFile1), Not(HasSubstr("xxxxx")));
  EXPECT_THAT(ReadFrom({2, 0}), Gave({5}));
}

TEST_F(TrailEncryptionTest, DetectsAChangeToAnyByteOfAPayload) {
  const trail::Block block = Blocks().at(1);
  const std::string bytes = Contents(kFile0).substr(block.offset, block.size);
  for (std::size_t index = trail::kBlockHeaderBytes; index < bytes.size(); ++index) {
    std::string changed = bytes;
    changed[index] ^= 1;
    Forge(block, changed);
    ASSERT_THAT(ReadFrom(), GaveThenFailed({1}, ErrorCode::kDamaged, "altered"));
  }
}

TEST_F(TrailEncryptionTest, DetectsABlockInAnothersPlace) {
  WriteSynced({4});
  const std::vector<trail::Block> blocks = Blocks();
  ASSERT_EQ(blocks.at(2).size, blocks.at(3).size);
  Forge(blocks[2], Contents(kFile0).substr(blocks[3].offset));
  EXPECT_THAT(ReadFrom(), GaveThenFailed({1, 2}, ErrorCode::kDamaged, "altered"));
}

TEST_F(TrailEncryptionTest, DetectsAChangedHeader) {
  TrailFileHeader header = OpenTrailFile(kFile0, {})->Header();
  ++header.source_position.csn;
  File(kFile0, O_WRONLY).WriteAt(0, EncodeFileHeader(header));
  EXPECT_THAT(ReadFrom(), GaveThenFailed({}, ErrorCode::kDamaged, "altered"));
}

}  // namespace
}  // namespace trailgate
