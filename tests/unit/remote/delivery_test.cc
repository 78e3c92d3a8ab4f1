#include "base/cipher.h"
#include "home/group.h"
#include "remote/remote_fixture.h"
#include "remote/trail_claim.h"

namespace trailgate::remote {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::Field;

using DeliveryTest = RemoteFixture;

TEST_F(DeliveryTest, WhatIsSyncedCanBeReadAndIsWhereTheNextSenderResumes) {
  EXPECT_EQ(Connect(1), 0);
  WriteSynced({101, 102});
  BeginWithRow(103, 600'000);
  writer->Sync();
  EXPECT_THAT(ReadFrom(), Gave({101, 102}));

  EXPECT_EQ(Connect(), 102);
  WriteSynced({103});

  EXPECT_THAT(ReadFrom(), Gave({101, 102, 103}));
  EXPECT_EQ(ReadFrom().rows, 3);
  EXPECT_THAT(listener->Senders(), ElementsAre(Field(&SenderInfo::trail, kPrefix)));
}

TEST_F(DeliveryTest, RowsOfAnySizeArriveWithOrWithoutCompression) {
  const std::string noise = RandomBytes(700'000);
  const Value incompressible(noise);
  Csn csn = 100;
  for (const bool compress : {false, true}) {
    host.compress = compress;
    Connect();
    BeginWithRow(++csn, 5'000'000);
    writer->Append(RowRecord{.schema = schema.get(), .after = {&incompressible, 1}});
    Commit(csn);
    WriteSynced({++csn});
  }

  EXPECT_THAT(ReadFrom(), Gave({101, 102, 103, 104}));
  EXPECT_EQ(ReadFrom().rows, 6);
}

TEST_F(DeliveryTest, AManagerThatIsGoneIsWorthWaitingFor) {
  Connect();
  WriteSynced({101});
  listener.reset();

  EXPECT_THAT([&] { WriteSynced({102}); }, FailsWith(ErrorCode::kUnavailable));
  EXPECT_THAT([&] { Connect(); }, FailsWith(ErrorCode::kUnavailable, "cannot connect"));
  Listen();
  EXPECT_EQ(Connect(), 101);
}

TEST_F(DeliveryTest, AManagerThatNeverAnswersIsGivenUpOn) {
  const Descriptor frozen = ListenOn(kLoopback, 0);
  host.port = PortOf(frozen);
  host.timeout = std::chrono::seconds(1);

  EXPECT_THAT([&] { Connect(); }, FailsWith(ErrorCode::kUnavailable, "did not answer within 1 s"));
}

TEST_F(DeliveryTest, ASenderTakesOverFromItsStaleConnectionWhichThenWritesNothing) {
  Connect();
  WriteSynced({101});
  std::unique_ptr<TrailWriter> stale = std::move(writer);

  EXPECT_EQ(Connect(), 101);
  WriteSynced({102});
  std::swap(writer, stale);

  EXPECT_THAT([&] { WriteSynced({555}); }, FailsWith(ErrorCode::kUnavailable));
  EXPECT_THAT(ReadFrom(), Gave({101, 102}));
}

TEST_F(DeliveryTest, AGroupCannotWriteOneTrailUnderTwoNames) {
  Connect();

  EXPECT_THAT([&] { std::ignore = Store("./dirdat/aa")->Recover(); },
              FailsWith(ErrorCode::kFenced, "which is running"));

  WriteSynced({101});
}

TEST_F(DeliveryTest, AnotherGroupIsFencedOffUntilTheTrailIsHandedOver) {
  Connect();
  const auto recover_other = [&] { std::ignore = Store("./dirdat//aa", "OTHER")->Recover(); };

  EXPECT_THAT(recover_other, FailsWith(ErrorCode::kFenced, "belongs to Extract PUMP"));
  WriteSynced({101});
  writer.reset();
  EXPECT_THAT(recover_other, FailsWith(ErrorCode::kFenced, "remove dirdat/aa.sender"));
  fs::remove("dirdat/aa.sender");
  EXPECT_NO_THROW(recover_other());
}

TEST_F(DeliveryTest, AGroupOfTheSameNameInAnotherHomeIsFencedOff) {
  ClaimTrail(kPrefix, {"another key", "PUMP"});

  EXPECT_THAT([&] { Connect(); }, FailsWith(ErrorCode::kFenced, "of another home"));
}

TEST_F(DeliveryTest, ALocalExtractsTrailIsNotForSenders) {
  SaveGroup({.name = "LOCAL", .id = "1", .trails = {{"./dirdat/aa"}}});

  EXPECT_THAT([&] { Connect(); }, FailsWith(ErrorCode::kFenced, "own Extract LOCAL"));
  EXPECT_FALSE(fs::exists(kHead));
}

TEST_F(DeliveryTest, EverySpellingOfATrailUnderDirdatIsOneTrail) {
  const std::string absolute = fs::current_path() / "dirdat/aa";
  for (const char* spelling : {"dirdat/aa", "./dirdat/./aa", "dirdat//aa", absolute.c_str()}) {
    EXPECT_EQ(ConfinedTrailPath(spelling), "dirdat/aa") << spelling;
  }
  EXPECT_EQ(ConfinedTrailPath("./dirdat/east/aa"), "dirdat/east/aa");

  fs::create_directory("disk");
  fs::create_directory_symlink("disk", "dirdat");
  EXPECT_EQ(ConfinedTrailPath("./dirdat/aa"), "dirdat/aa");
}

TEST_F(DeliveryTest, NothingOutsideDirdatCanBeWritten) {
  fs::create_directories("dirdat");
  fs::create_directories("elsewhere");
  fs::create_directory_symlink("../elsewhere", "dirdat/out");
  fs::create_symlink("../elsewhere/file", "dirdat/ln.head");
  const std::vector<std::string> paths = {
      "",
      "aa",
      "dirdat",
      "dirdat/",
      "dirdat/.",
      "dirdat/..",
      "dirdat2/aa",
      "dirprm/aa",
      "dirdat/../elsewhere/aa",
      fs::current_path() / "elsewhere/aa",
      "dirdat/out/aa",
      "dirdat/ln",
      "dirdat/bb000000001/aa",
      "dirdat/a\nb",
      std::string("dirdat/a\0b", 10),
      "dirdat/" + std::string(300, 'a'),
  };

  for (const std::string& path : paths) {
    EXPECT_THAT([&] { std::ignore = Store(path)->Recover(); },
                FailsWith(ErrorCode::kInvalidInput, "a sender may not write"))
        << path;
  }
  EXPECT_THAT(ListFolder("dirdat"), ElementsAre("ln.head", "out"));
  EXPECT_THAT(ListFolder("elsewhere"), ElementsAre());
}

TEST_F(DeliveryTest, TheFirstAccessRuleThatMatchesDecides) {
  Listen({{"GGSCI", "*", false}, {"SERVER", "127.0.0.*", true}, {"*", "*", false}});
  EXPECT_NO_THROW(Connect());

  Listen({{"SERVER", "127.0.0.2", true}, {"*", "*", false}});
  EXPECT_THAT([&] { Connect(); }, FailsWith(ErrorCode::kLoginRefused, "ACCESSRULE denies"));
}

TEST_F(DeliveryTest, APortThatIsTakenIsSaidToBe) {
  EXPECT_THAT(
      [&] {
        const Listener second({kLoopback, host.port}, log);
      },
      FailsWith(ErrorCode::kInUse, "the port is in use"));
}

}  // namespace
}  // namespace trailgate::remote
