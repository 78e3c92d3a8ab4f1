#include "apply/known_tables.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include "base/file.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

// A version of the table is told by its identity.
class KnownTablesTest : public testing::Test {
 protected:
  static KnownTable Version(std::uint64_t identity) {
    const auto source = std::make_shared<TableSchema>();
    source->table.name = {"s", "not UTF-8 \xFF"};
    source->identity = identity;
    TargetTable target;
    target.name = {"t", "copy"};
    return {source, OutlineOf(target)};
  }

  // Each transaction starts at the offset of its CSN.
  static ChangeContext At(Csn csn, std::uint64_t ordinal = 1) {
    return {.transaction = {.csn = csn}, .ordinal = ordinal, .trail_position = {.offset = csn}};
  }

  void See(std::uint64_t identity, const ChangeContext& place) const {
    KnownTables known(group, KnownTables::Use::kReplicat);
    known.Add(Version(identity), place);
    known.Save();
  }

  [[nodiscard]] std::uint64_t KnownAt(std::uint64_t offset, std::uint64_t changes_applied = 0,
                                      const TableLoad* load = nullptr) const {
    KnownTables known(group, KnownTables::Use::kDryRun);
    known.Rewind({.position = {.offset = offset}, .changes_applied = changes_applied});
    const KnownTable* const found = known.Find(*Version(0).source, {"t", "copy"}, load);
    return found == nullptr ? 0 : found->source->identity;
  }

  ScratchFolder folder;
  Group group{.kind = GroupKind::kReplicat, .name = "REP"};
};

TEST_F(KnownTablesTest, ForgetsWhatTheCheckpointHasNotReached) {
  See(1, At(10));
  See(2, At(20, 5));

  EXPECT_EQ(KnownAt(10), 0);
  EXPECT_EQ(KnownAt(20), 1);
  EXPECT_EQ(KnownAt(20, 4), 1);
  EXPECT_EQ(KnownAt(20, 5), 2);
  EXPECT_EQ(KnownAt(21), 2);
}

TEST_F(KnownTablesTest, KeepsWhatAReplicatThatWasMovedBackHasApplied) {
  See(1, At(10));
  group.applied_until = {.offset = 11};

  EXPECT_EQ(KnownAt(0), 1);
}

TEST_F(KnownTablesTest, ALoadOutranksWhatWasSeenUpToItsSnapshot) {
  See(1, At(10));
  NoteLoadedTables("REP", std::vector{Version(2)});
  const TableLoad load{.copied_at = 10};
  EXPECT_EQ(KnownAt(99, 0, &load), 2);

  See(3, At(11));
  EXPECT_EQ(KnownAt(99, 0, &load), 3);
}

TEST_F(KnownTablesTest, AppendsLaterDescriptionsAndPassesOverATornOne) {
  KnownTables known(group, KnownTables::Use::kReplicat);
  known.Add(Version(1), At(10));
  known.Save();
  const std::string whole = ReadWholeFile("dirchk/REP.seen", 1U << 20U);
  known.Add(Version(2), At(20));
  known.Save();
  File("dirchk/REP.seen-later", O_WRONLY | O_APPEND).Write(R"({"edition":)");

  EXPECT_EQ(ReadWholeFile("dirchk/REP.seen", 1U << 20U), whole);
  EXPECT_EQ(KnownAt(20), 1);
  EXPECT_EQ(KnownAt(21), 2);
}

TEST_F(KnownTablesTest, AnAppendedDescriptionThatWasUndoneStaysForgotten) {
  KnownTables known(group, KnownTables::Use::kReplicat);
  for (const Csn csn : {10U, 20U}) {
    known.Add(Version(csn), At(csn));
    known.Save();
  }
  known.Rewind({.position = {.offset = 20}});
  known.Save();

  EXPECT_EQ(KnownAt(99), 10);
}

TEST_F(KnownTablesTest, AcceptsOnlyTheChangeThatItStoppedAt) {
  KnownTables stopping(group, KnownTables::Use::kReplicat);
  EXPECT_EQ(stopping.AcceptStop(), std::nullopt);
  stopping.NoteStop(At(10, 2));

  EXPECT_EQ(KnownTables(group, KnownTables::Use::kReplicat).AcceptStop(), 10);

  const KnownTables started(group, KnownTables::Use::kReplicat);
  EXPECT_TRUE(started.IsAccepted(At(10, 2)));
  EXPECT_FALSE(started.IsAccepted(At(10, 3)));
}

}  // namespace
}  // namespace trailgate
