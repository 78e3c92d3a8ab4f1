#include "home/group.h"

#include <future>

#include "base/file.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

class GroupTest : public testing::Test {
 protected:
  ScratchFolder folder;
};

TEST_F(GroupTest, KeepsEveryFieldWhateverItsBytes) {
  const Group saved{.kind = GroupKind::kReplicat,
                    .name = "REP$1",
                    .id = "0123456789abcdef",
                    .parameter_file = "dirprm/\xe9\\.prm",
                    .trails = {{"dirdat/\xff", 7}, {"dirdat/bb"}},
                    .begin = {UINT64_MAX, std::string("\0\xff", 2)},
                    .captured = {{{"s\xff"}, {"t\"\n1", true}}},
                    .trail = "./dirdat/aa",
                    .requested_checkpoint_table = TablePattern{{"gg"}, {"Ck", true}},
                    .checkpoint_table = TableName{"gg", "Ck"}};
  SaveGroup(saved);

  const Group found = FindGroup("rep$1").value_or(Group());
  EXPECT_EQ(found.kind, saved.kind);
  EXPECT_EQ(found.name, saved.name);
  EXPECT_EQ(found.id, saved.id);
  EXPECT_EQ(found.parameter_file, saved.parameter_file);
  EXPECT_EQ(found.trail, saved.trail);
  EXPECT_EQ(found.trails, saved.trails);
  EXPECT_EQ(found.begin, saved.begin);
  EXPECT_EQ(ToString(found.captured.at(0)), ToString(saved.captured.at(0)));
  EXPECT_EQ(ToString(found.requested_checkpoint_table.value_or(TablePattern())), "gg.\"Ck\"");
  EXPECT_EQ(found.checkpoint_table, saved.checkpoint_table);
}

TEST_F(GroupTest, ListsByNameUntilRemoved) {
  EXPECT_TRUE(ListGroups().empty());
  SaveGroup({.name = "B"});
  SaveGroup({.kind = GroupKind::kReplicat, .name = "A"});
  ReplaceFileDurably("dirchk/B (copy).cpe", "");
  EXPECT_THAT(ListGroups(), testing::ElementsAre(testing::Field(&Group::name, "A"),
                                                 testing::Field(&Group::name, "B")));
  RemoveGroup({.name = "B"});
  EXPECT_FALSE(FindGroup("b"));
}

TEST_F(GroupTest, RefusesATornEditedOrCopiedFile) {
  SaveGroup({.name = "E", .begin = {12345}});
  const std::string good = ReadWholeFile("dirchk/E.cpe", 4096);
  std::string edited = good;
  edited.replace(edited.find("12345,"), 1, "9");
  for (const std::string& bad : {std::string(), good.substr(0, 40), edited}) {
    ReplaceFileDurably("dirchk/E.cpe", bad);
    EXPECT_THAT([] { return FindGroup("e"); }, FailsWith(ErrorCode::kDamaged, "dirchk/E.cpe"));
  }
  ReplaceFileDurably("dirchk/F.cpe", good);
  EXPECT_THAT([] { return FindGroup("f"); }, FailsWith(ErrorCode::kDamaged, "another group"));
}

TEST_F(GroupTest, FindsTheExtractThatWritesATrail) {
  SaveGroup({.kind = GroupKind::kReplicat, .name = "A", .trail = "dirdat/cc"});
  SaveGroup({.name = "E", .trails = {{"dirdat/aa"}, {"./dirdat/bb"}}});
  EXPECT_EQ(FindWriter("dirdat/bb").value_or(Group()).name, "E");
  EXPECT_FALSE(FindWriter("dirdat/cc"));
}

TEST_F(GroupTest, ChecksNames) {
  EXPECT_EQ(CheckedGroupName("_ext$123"), "_EXT$123");
  for (const char* name : {"", "ninechars", "1st", "../x", "é", "mgr", "Manager", "all", "ER"}) {
    EXPECT_THAT(
        [&] {
          return CheckedGroupName(name, {"e.prm", 1, 9});
        },
        FailsWith(ErrorCode::kInvalidInput, "e.prm:1:9"));
  }
}

TEST_F(GroupTest, FindsAParameterFileInAnyCase) {
  EXPECT_EQ(DefaultParameterFile("EXT1"), "dirprm/ext1.prm");
  CreateFolders("dirprm");
  ReplaceFileDurably("dirprm/Ext1.PRM", "");
  EXPECT_EQ(DefaultParameterFile("ext1"), "dirprm/Ext1.PRM");
}

TEST_F(GroupTest, RegistrationNamesDifferByGroupAndHome) {
  auto racing = std::async(std::launch::async, [] { return RegistrationName("a$"); });
  const std::string name = RegistrationName("A$");
  EXPECT_EQ(racing.get(), name);
  EXPECT_THAT(name, testing::MatchesRegex("a__[0-9a-f]{16}"));
  EXPECT_NE(RegistrationName("A_"), name);
  const ScratchFolder other_home;
  EXPECT_NE(RegistrationName("A$"), name);
}

TEST_F(GroupTest, KnowsATrailUnderAnySpelling) {
  EXPECT_TRUE(SameTrail("./dirdat/aa", std::filesystem::current_path() / "dirdat//aa"));
  EXPECT_FALSE(SameTrail("dirdat/aa", "dirdat/AA"));
  CreateFolders("dirdat");
  std::filesystem::create_directory_symlink("dirdat", "link");
  EXPECT_TRUE(SameTrail("link/aa", "dirdat/aa"));
}

}  // namespace
}  // namespace trailgate
