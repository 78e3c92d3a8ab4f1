#include "apply/key_folding.h"

#include <gtest/gtest.h>

namespace trailgate {
namespace {

KeyFolding FoldingWith(Collation::Certainty certainty) {
  const std::string end(1, Collation::kEndOfFold);
  return KeyFolding(
      {"some", true, certainty,
       std::make_shared<const std::string>("EEe" + end + "ßßss" + end + "èëe" + end)});
}

TEST(KeyFoldingTest, FoldsDecideWhereTheyAreCertain) {
  const KeyFolding folding = FoldingWith(Collation::Certainty::kAllText);
  EXPECT_EQ(folding.Compare("éß ", "Ess"), Likeness::kSame);
  EXPECT_EQ(folding.Outline("éß "), "ess");
  EXPECT_EQ(folding.Compare("A", "a"), Likeness::kDifferent);
  EXPECT_EQ(folding.Compare("e\u0301", "e"), Likeness::kDifferent);
}

TEST(KeyFoldingTest, ACombiningMarkLeavesOnlyAPlainCollationInDoubt) {
  const KeyFolding folding = FoldingWith(Collation::Certainty::kPlainText);
  EXPECT_EQ(folding.Compare("é", "E"), Likeness::kSame);
  EXPECT_EQ(folding.Compare("ñ", "n"), Likeness::kDifferent);
  EXPECT_EQ(folding.Compare("e\u0301", "é"), Likeness::kUnsure);
  EXPECT_EQ(folding.Compare("e\u0301", "o"), Likeness::kDifferent);
}

TEST(KeyFoldingTest, AnUnknownCollationIsSureOnlyOfTheVerySameText) {
  const KeyFolding folding{Collation()};
  EXPECT_EQ(folding.Compare("Bob", "Bob"), Likeness::kSame);
  EXPECT_EQ(folding.Compare("Bob", "bób "), Likeness::kUnsure);
  EXPECT_EQ(folding.Compare("Århus", "Aarhus"), Likeness::kUnsure);
  EXPECT_EQ(folding.Compare("Bob", "Rob"), Likeness::kDifferent);
}

}  // namespace
}  // namespace trailgate
