#include "syntax/lexer.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "support/fails_with.h"

namespace trailgate {
namespace {

using testing::ElementsAre;

class LexerTest : public testing::Test {
 protected:
  std::vector<Token> Tokens(std::string_view text) {
    Lexer lexer(text, {"f", 1, 1}, variables_);
    std::vector<Token> tokens;
    for (Token token = lexer.Next(); token.kind != TokenKind::kEndOfText; token = lexer.Next()) {
      tokens.push_back(token);
    }
    listing_ = lexer.TakeListing();
    return tokens;
  }

  // The tokens' texts, each followed by a bar. A line end shows as a slash.
  std::string Cut(std::string_view text) {
    std::string cut;
    for (const Token& token : Tokens(text)) {
      cut += token.kind == TokenKind::kEndOfLine ? "/" : token.text + '|';
    }
    return cut;
  }

  std::string Listed(std::string_view text) {
    Tokens(text);
    return listing_;
  }

  Variables variables_;
  std::string listing_;
};

TEST_F(LexerTest, DropsBothKindsOfComment) {
  EXPECT_EQ(Cut("a--it's\nComment: \"x\nb COMMENT c\n'--'"), "a|//b|/--|");
}

TEST_F(LexerTest, KeepsTheWordCommentWhereItIsAName) {
  EXPECT_EQ(Cut("s.comment (\ncomment = 1, comment)"), "s|.|comment|(|/comment|=|1|,|comment|)|");
}

TEST_F(LexerTest, AnAmpersandContinuesTheLineAndIsNothingInMidLine) {
  EXPECT_EQ(Cut("a & -- why\nb & c&\nd\ne"), "a|b|c|d|/e|");
  EXPECT_EQ(Cut("'a & b &  \nc'"), "a & b c|");
}

TEST_F(LexerTest, ReadsDoubledAndCurlyQuotes) {
  EXPECT_EQ(Cut("'it''s' \"a\"\"b\" “c” ‘d’ 'it’s'"), "it's|a\"b|c|d|it’s|");
}

TEST_F(LexerTest, PastedTextGivesTheSameTokensAsCleanText) {
  EXPECT_EQ(Cut("\uFEFFa\u00A0b\r\nc\u3000-- 注释 \xFF\rd – note"), Cut("a b\nc\nd"));
}

TEST_F(LexerTest, ColumnsCountCharacters) {
  const Location where = Tokens("\uFEFFx\r\n表é y").back().where;
  EXPECT_THAT((std::vector{where.line, where.column}), ElementsAre(2, 4));
}

TEST_F(LexerTest, UrlsPathsAndPasswordsAreSingleWords) {
  EXPECT_EQ(Cut("SOURCEDB postgresql://u:a--b@127.0.0.1,127.0.0.2/d?x=1&y=%20#,USERID c##gg"),
            "SOURCEDB|postgresql://u:a--b@127.0.0.1,127.0.0.2/d?x=1&y=%20#|,|USERID|c##gg|");
  EXPECT_EQ(Cut("EXTTRAIL, ./a--b/x; -- c"), "EXTTRAIL|,|./a--b/x|;|");
  EXPECT_EQ(Cut("PASSWORD --a'b;(c?d&\nx"), "PASSWORD|--a'b;(c?d&|/x|");
}

TEST_F(LexerTest, TablesAndColumnsMayBeNamedLikeLoginKeywords) {
  EXPECT_EQ(Cut("TABLE password KEYCOLS(userid ,a--b"), "TABLE|password|KEYCOLS|(|userid|,|a|");
}

TEST_F(LexerTest, ReplacesVariablesButNotWildcards) {
  variables_.Set("LIST", "s.*");
  variables_.Set("N", "1");
  EXPECT_EQ(Cut("TABLE ?LIST; e${N}x s.?N \"${N}\" '${N}'"), "TABLE|s|.|*|;|e1x|s|.|?|N|1|${N}|");
}

TEST_F(LexerTest, AValueIsTakenAsItIsAndNeverExpandedAgain) {
  variables_.Set("P", "a b,${P}");
  variables_.Set("Q", "?Q");
  EXPECT_EQ(Cut("PASSWORD ?P\n?Q"), "PASSWORD|a b,${P}|/?|Q|");
}

TEST_F(LexerTest, RefusesWhatItCannotRead) {
  const auto fails = [](const char* text) { return FailsWith(ErrorCode::kInvalidInput, text); };
  EXPECT_THAT([&] { Cut("a ?TG_UNSET"); }, fails("f:1:3: error: environment variable TG_UNSET"));
  EXPECT_THAT([&] { Cut("a\n 'b\n'"); }, fails("f:2:2: error: this quote is not closed"));
  EXPECT_THAT([&] { Cut("${a"); }, fails("${NAME}"));
  EXPECT_THAT([&] { Cut("caf\xE9"); }, fails("f:1:4: error: this character is not valid UTF-8"));
  EXPECT_THAT([&] { Cut("a\x01"); }, fails("control character"));
  EXPECT_THAT([&] { Cut({"a\0b\0", 4}); }, fails("UTF-16"));
}

TEST_F(LexerTest, TheListingIsTheTextWithItsSecretsMasked) {
  EXPECT_EQ(Listed("MAP a.b, & -- é\n TARGET \"c\";"), "MAP a.b, & -- é\n TARGET \"c\";");
  EXPECT_EQ(Listed("USERID u, PASSWORD &\n 'a b'\nx"), "USERID u, PASSWORD &\n ********\nx");
  EXPECT_EQ(Listed("SOURCEDB p://u:pw@127.0.0.1:1/d"), "SOURCEDB p://u:********@127.0.0.1:1/d");
  EXPECT_EQ(Listed("SOURCEDB p:///d?password=pw"), "SOURCEDB p:///d?password=********");
  EXPECT_EQ(Listed("-- USERID u, PASSWORD old"), "-- USERID u, PASSWORD ********");
  EXPECT_EQ(Listed("SETENV (A=pw)"), "SETENV (A=********)");
}

}  // namespace
}  // namespace trailgate
