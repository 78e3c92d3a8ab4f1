#include "syntax/names.h"

#include <gmock/gmock.h>

#include "support/fails_with.h"
#include "syntax/statement.h"

namespace trailgate {
namespace {

using testing::ElementsAre;

Cursor StatementOf(std::string_view text) {
  const Variables variables;
  Lexer lexer(text, {"f", 1, 1}, variables);
  return ReadStatement(lexer, Language::kCommands).value_or(Cursor({}, {}));
}

std::vector<Name> Parts(std::string_view text) {
  Cursor cursor = StatementOf(text);
  const TablePattern pattern = ParseTablePattern(cursor);
  cursor.ExpectEnd();
  return {pattern.schema, pattern.table};
}

std::vector<Name> Columns(std::string_view text) {
  Cursor cursor = StatementOf(text);
  return ParseColumnList(cursor);
}

TEST(NamesTest, KeepsWildcardsAndQuotesOfEachPart) {
  EXPECT_THAT(Parts("s*.log_?-x*"), ElementsAre(Name{"s*"}, Name{"log_?-x*"}));
  EXPECT_THAT(Parts(R"("Shop"."a.b c")"), ElementsAre(Name{"Shop", true}, Name{"a.b c", true}));
  EXPECT_THAT(Parts("t"), ElementsAre(Name{}, Name{"t"}));
}

TEST(NamesTest, SplitsANameThatIsQuotedWhole) {
  EXPECT_THAT(Parts(R"("SHOP.ORDERS")"), ElementsAre(Name{"SHOP"}, Name{"ORDERS"}));
}

TEST(NamesTest, ReplacesEscapes) {
  EXPECT_THAT(Parts(R"(\u8868\x41\101."\\x\xE9\q")"),
              ElementsAre(Name{"表AA"}, Name{R"(\xé\q)", true}));
  for (const char* const bad : {R"(\u12)", R"(\xZZ)", R"(\uD800)", R"(\000)", R"(\18)"}) {
    EXPECT_THAT([&] { Parts(bad); }, FailsWith(ErrorCode::kInvalidInput, "escape")) << bad;
  }
}

TEST(NamesTest, RefusesMalformedNames) {
  EXPECT_THAT([] { Parts("a.b.c"); }, FailsWith(ErrorCode::kNotSupported, "catalog"));
  EXPECT_THAT([] { Parts("a."); }, FailsWith(ErrorCode::kInvalidInput, "f:1:3"));
  EXPECT_THAT([] { Parts(R"(a."")"); }, FailsWith(ErrorCode::kInvalidInput, "empty"));
  EXPECT_THAT([] { Parts("'a'.b"); }, FailsWith(ErrorCode::kInvalidInput, "double quotes"));
}

TEST(NamesTest, AColumnListNeedsCommasAndBothBrackets) {
  EXPECT_THAT(Columns(R"((a, "B"))"), ElementsAre(Name{"a"}, Name{"B", true}));
  EXPECT_THAT([] { Columns("(a and b)"); }, FailsWith(ErrorCode::kInvalidInput, "with commas"));
  EXPECT_THAT([] { Columns("(a, b"); }, FailsWith(ErrorCode::kInvalidInput, "never closed"));
  EXPECT_THAT([] { Columns("(a, A)"); }, FailsWith(ErrorCode::kInvalidInput, "twice"));
}

TEST(NamesTest, RefusesAStatementOfAbsurdLength) {
  EXPECT_THAT([] { Columns(std::string(300'000, '(')); },
              FailsWith(ErrorCode::kInvalidInput, "more than 200000"));
}

}  // namespace
}  // namespace trailgate
