#include "trail/block.h"
#include "trail/trail_fixture.h"

namespace trailgate {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kCommitSeven = "\4\3\7\1t"sv;
constexpr std::string_view kBeginEight = "\1\3\10\0\0"sv;

class TrailStoreTest : public TrailFixture {
 protected:
  TrailStoreTest() {
    EXPECT_FALSE(store->Recover());
    store->StartFile(EncodeFileHeader(header));
  }

  [[nodiscard]] std::string NextBlock(std::string_view payload, std::uint32_t flags) const {
    std::string block = std::string(trail::kBlockHeaderBytes, '\0').append(payload);
    trail::SealBlock(trail::FileSeed(header) + Contents(kFile0).size(), flags, block);
    return block;
  }

  void ExpectRefused(const std::function<void()>& call) const {
    const std::string before = Contents(kFile0);
    EXPECT_THAT(call, FailsWith(ErrorCode::kDamaged, "was given"));
    EXPECT_EQ(Contents(kFile0), before);
    EXPECT_FALSE(PathExists(kFile1));
    EXPECT_THAT([&] { store->Sync(); }, FailsWith(ErrorCode::kIo, "recovered"));
    EXPECT_TRUE(store->Recover());
  }

  TrailFileHeader header{.trail_id = "id", .writer_id = "ext"};
  std::unique_ptr<TrailStore> store = OpenLocalStore(kPrefix);
};

TEST_F(TrailStoreTest, StatesItsResumePointAfterTheLastBoundary) {
  store->Append(NextBlock(kCommitSeven, trail::kEndsAtBoundary));
  const std::size_t boundary = Contents(kFile0).size();
  store->Append(NextBlock(kBeginEight, 0));

  const StoredEnd end = store->Recover().value_or(StoredEnd());

  EXPECT_EQ(end.header, EncodeFileHeader(header));
  EXPECT_EQ(end.file_bytes, boundary);
  EXPECT_EQ(end.source_position, (SourcePosition{7, "t"}));
}

TEST_F(TrailStoreTest, RefusesABlockWithAnyByteChangedMissingOrAdded) {
  const std::string block = NextBlock(kCommitSeven, trail::kEndsAtBoundary);
  for (std::size_t index = 0; index < block.size(); ++index) {
    std::string changed = block;
    changed[index] ^= 1;
    ExpectRefused([&] { store->Append(changed); });
    ExpectRefused([&] { store->Append(block.substr(0, index)); });
  }
  ExpectRefused([&] { store->Append(block + "x"); });
}

TEST_F(TrailStoreTest, ALargeBlockComesInPiecesAndIsVerifiedWithTheLast) {
  const std::string block = NextBlock(std::string(trail::kBlockBytes + 100, 'x'), 0);
  const std::string first = block.substr(0, trail::kBlockBytes);
  const std::string last = block.substr(trail::kBlockBytes);
  for (const std::string& wrong : {last + "x", "y" + last.substr(1)}) {
    store->Append(first);
    ExpectRefused([&] { store->Append(wrong); });
    EXPECT_EQ(Contents(kFile0), EncodeFileHeader(header));
  }

  store->Append(first);
  store->Append(last);
  store->Append(NextBlock(kCommitSeven, trail::kEndsAtBoundary));

  EXPECT_EQ(store->Recover().value_or(StoredEnd()).source_position.csn, 7);
}

TEST_F(TrailStoreTest, RefusesABlockThatComesTwice) {
  const std::string block = NextBlock(kCommitSeven, trail::kEndsAtBoundary);
  store->Append(block);
  ExpectRefused([&] { store->Append(block); });
}

TEST_F(TrailStoreTest, RefusesABlockWhoseFlagsBelieIt) {
  ExpectRefused([&] { store->Append(NextBlock(kBeginEight, trail::kEndsAtBoundary)); });
  ExpectRefused([&] { store->Append(NextBlock(kBeginEight, trail::kEncrypted)); });
}

TEST_F(TrailStoreTest, RefusesAFileThatDoesNotFollowTheLast) {
  const std::uint64_t bytes = Contents(kFile0).size();
  for (const TrailFileHeader& next : std::vector<TrailFileHeader>{{"id", 0, "ext", bytes},
                                                                  {"id", 2, "ext", bytes},
                                                                  {"other", 1, "ext", bytes},
                                                                  {"id", 1, "ext", bytes + 1}}) {
    ExpectRefused([&] { store->StartFile(EncodeFileHeader(next)); });
  }
  ExpectRefused([&] { store->StartFile(EncodeFileHeader({"id", 1, "ext", bytes}) + "x"); });

  store->Append(NextBlock(kBeginEight, 0));
  const TrailFileHeader too_soon{"id", 1, "ext", Contents(kFile0).size()};
  ExpectRefused([&] { store->StartFile(EncodeFileHeader(too_soon)); });
}

}  // namespace
}  // namespace trailgate
