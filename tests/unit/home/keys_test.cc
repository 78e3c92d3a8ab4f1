#include "home/keys.h"

#include <gmock/gmock.h>

#include "base/cipher.h"
#include "base/text.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class KeysTest : public testing::Test {
 protected:
  const std::string digits = "00112233445566778899aabbccddeeff";

 private:
  ScratchFolder folder_;
};

TEST_F(KeysTest, SaysHowToGetAKeyThatIsMissing) {
  EXPECT_THAT([] { return LoadKey(""); }, FailsWith(ErrorCode::kNotFound, "ADD MASTERKEY"));
  EXPECT_THAT([] { return LoadKey("k"); }, FailsWith(ErrorCode::kNotFound, "ADD ENCKEY k"));
}

TEST_F(KeysTest, NeverReplacesAKey) {
  for (const char* const name : {"", "k"}) {
    AddKey(name);
    const std::string key = LoadKey(name);

    EXPECT_THAT([&] { AddKey(name); }, FailsWith(ErrorCode::kInUse));
    EXPECT_EQ(LoadKey(name), key);
    EXPECT_EQ(key.size(), kKeyBytes);
  }
  EXPECT_NE(LoadKey(""), LoadKey("K"));
}

// Stored trails and passwords depend on this value.
TEST_F(KeysTest, ALineGivesTheSameKeyInAnySpelling) {
  const std::string expected = DeriveKey(FromHex(digits), "trailgate key");
  for (const std::string& text :
       {"k 0x" + digits, "\uFEFF## name value\r\n\r\n  K\t0X" + UpperCase(digits) + " # old\r\n"}) {
    ReplaceFileDurably("ENCKEYS", text);
    EXPECT_EQ(LoadKey("k"), expected);
  }
}

TEST_F(KeysTest, AddsToAFileThatWasWrittenByHand) {
  ReplaceFileDurably("elsewhere", "old \"sixteen or more letters\"");
  std::filesystem::create_symlink("elsewhere", "ENCKEYS");
  const std::string old = LoadKey("old");

  AddKey("new");

  EXPECT_THAT(ListKeyNames(), ElementsAre("old", "new"));
  EXPECT_EQ(LoadKey("old"), old);
  EXPECT_TRUE(std::filesystem::is_symlink("ENCKEYS"));
}

TEST_F(KeysTest, RefusesABadLineWithoutRepeatingIt) {
  for (const std::string& text :
       {"\nk " + digits, "\n0x" + digits + " k", "\nk 0x" + digits + "0",
        "\nk 0x" + digits.substr(0, 16), "k 0x" + digits + "\nk 0x" + digits + "00"}) {
    ReplaceFileDurably("ENCKEYS", text);
    const auto load = [] { return LoadKey("k"); };
    EXPECT_THAT(load, FailsWith(ErrorCode::kInvalidInput, "ENCKEYS:2")) << text;
    EXPECT_THAT(load, testing::ThrowsMessage<Error>(Not(HasSubstr("0011"))));
  }
}

}  // namespace
}  // namespace trailgate
