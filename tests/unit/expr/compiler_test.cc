#include "expr/compiler.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <xxhash.h>

#include <array>
#include <cstdlib>
#include <string>

#include "expr/sample_table.h"
#include "expr/text_cursor.h"
#include "support/fails_with.h"
#include "syntax/expression_parser.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Expression Parse(const std::string& text) {
  Cursor cursor = TextCursor(text, {"f.prm", 1, 1});
  Expression expression = ParseExpression(cursor);
  cursor.ExpectEnd();
  return expression;
}

std::string Repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) {
    result += text;
  }
  return result;
}

class CompilerTest : public testing::Test {
 protected:
  std::unique_ptr<CompiledExpression> Build(const std::string& text,
                                            const ColumnType* target = nullptr) {
    const Expression parsed = Parse(text);
    const std::array statement = {&parsed};
    const DoubleQuotes quotes = SettleDoubleQuotes(statement, table, DoubleQuotes::kUnstated);
    return Compile(parsed, {&table, &process, quotes, target, lookups});
  }

  std::string Show(CompiledExpression& compiled) {
    const Value value = compiled.Evaluate(change, storage);
    if (!value.HasText()) {
      return value.IsNull() ? "NULL" : "MISSING";
    }
    return std::string(value.Text());
  }

  std::string Result(const std::string& text) { return Show(*Build(text)); }
  std::string Into(const ColumnType& target, const std::string& text) {
    return Show(*Build(text, &target));
  }

  void ExpectRefusal(const std::string& text, ErrorCode code, const std::string& message) {
    EXPECT_THAT([&] { Result(text); }, FailsWith(code, message)) << text.substr(0, 80);
  }

  TableSchema table = SampleTable();
  ProcessFacts process{.group_name = "REP1"};
  std::vector<LookupResults> lookups = SampleLookups();
  std::vector<Value> row = SampleRow();
  ChangeContext change{
      .image = row,
      .after = row,
      .transaction = {0x3'01A3F2C8, Timestamp(std::chrono::microseconds(1709211909250000))},
      .ordinal = 5};
  Storage storage;
};

TEST_F(CompilerTest, FollowsPrecedence) {
  EXPECT_EQ(Result("10 - 3 - 2 + 2 * -id"), "-9");
  EXPECT_EQ(Result("id-1.5e-1+.5"), "7.35");
  EXPECT_EQ(Result("1 or 1 AND 0"), "1");
  EXPECT_EQ(Result("not id != 7 AND id>=7"), "1");
  EXPECT_EQ(Result(R"('it''s \u00e9')"), "it's é");
}

TEST_F(CompilerTest, TakesLongChainsAndRefusesDeepNesting) {
  EXPECT_EQ(Result("0" + Repeated(" + id", 5000)), "35000");
  EXPECT_EQ(Result(Repeated("id = 1 OR ", 5000) + "id = 7"), "1");
  for (const char* const piece : {"(", "- ", "NOT ", "@STRUP(", "1 + 1 - "}) {
    ExpectRefusal(Repeated(piece, 5000) + "1", ErrorCode::kInvalidInput, "more than 200 deep");
  }
}

TEST_F(CompilerTest, PlacesMistakesAndGivesARemedy) {
  const ErrorCode invalid = ErrorCode::kInvalidInput;
  ExpectRefusal("@STRUP(name", invalid, "f.prm:1:12: error: expected \")\"");
  ExpectRefusal("1 + @STRCATT(name)", invalid, "1:5: error: unknown function @STRCATT");
  ExpectRefusal("@STRCATT(name)", invalid, "write @STRCAT,");
  ExpectRefusal("@IF(id, 1)", invalid, "write @IF(condition, yes, no)");
  ExpectRefusal("@CASE('name', 'a', 1)", invalid, "1:7: error: this @CASE tests a constant");
  ExpectRefusal("1 < id < 5", invalid, "join them with AND");
  ExpectRefusal("id = NULL", invalid, "= @NULL");
  ExpectRefusal("paid = 't'", invalid, "1 or 0 for a boolean");
  ExpectRefusal("at > '2023-02-30'", invalid, "not a valid date");
  ExpectRefusal("1e999999999", invalid, "exponent");
  ExpectRefusal("@STRUP(nane)", ErrorCode::kNotFound, "did you mean name?");
  ExpectRefusal("1 / (id - 7)", ErrorCode::kRowRefused, "1:3: error: division by zero");
  ExpectRefusal("ratio + 1", ErrorCode::kRowRefused, "Infinity");
}

TEST_F(CompilerTest, RefusesAtTheStartWhatItCannotSupply) {
  for (const char* const text :
       {"@GETENV('TRANSACTION', 'USERID')", "@GETENV('DBENVIRONMENT', 'DBNAME')",
        "@DATE('YYYY', 'TTS', id)"}) {
    EXPECT_THAT([&] { Build(text); }, FailsWith(ErrorCode::kNotSupported)) << text;
  }
  ExpectRefusal("@GETENV('OSVARIABLE', 'TRAILGATE_UNSET')", ErrorCode::kNotFound, "not set");
  ExpectRefusal("@TOKEN('TKN-SIT')", ErrorCode::kNotFound, "write TKN-SITE");
}

TEST_F(CompilerTest, ReadsTheResultsOfLookups) {
  const std::vector<Value> results = {Value("gold"), Value("t"), Value::Null(), Value("41")};
  change.results = results;

  EXPECT_EQ(Result("@GETVAL(C.Tier)"), "gold");
  EXPECT_EQ(Result("@IF(c.active, \"c\".\"tier\", 'none')"), "gold");
  EXPECT_EQ(Result("c.active"), "t");
  EXPECT_EQ(Result("@COLTEST(c.since, NULL) + app.score.return_value"), "42");
  EXPECT_EQ(Result("score.RETURN_VALUE"), "41");
  change.results = {};
  EXPECT_EQ(Result("@STRUP(c.tier)"), "MISSING");
  EXPECT_EQ(Result("c.tier = @ABSENT"), "1");
  EXPECT_EQ(Result("@COALESCE(c.tier, 'none')"), "none");
}

TEST_F(CompilerTest, ALookupsResultCountsAsPartOfTheRow) {
  const auto compiled = Build("score.return_value > id AND score.return_value < 9");

  EXPECT_THAT(compiled->Needs().lookups, ElementsAre(1));
  EXPECT_THAT(compiled->Needs().columns, ElementsAre(0));
  EXPECT_TRUE(compiled->Needs().row_only);
  EXPECT_EQ(Build("c.tier")->AsColumn(), std::nullopt);
}

TEST_F(CompilerTest, NamesTheLookupsAndResultsThatThereAre) {
  ExpectRefusal("x.tier", ErrorCode::kInvalidInput, "write one of c, app.score");
  ExpectRefusal("other.score.return_value", ErrorCode::kInvalidInput, "the ID other.score");
  ExpectRefusal("c.teir", ErrorCode::kNotFound, "which are tier, active, since");
}

TEST_F(CompilerTest, TheLastErrorIsNullUntilThereIsOne) {
  const auto number = Build("@GETENV('LASTERR', 'DBERRNUM')");
  EXPECT_EQ(Show(*number), "NULL");

  const LastError error{.number = "1403", .message = "no row", .operation = "DELETE", .type = "DB"};
  change.last_error = &error;
  EXPECT_EQ(Show(*number), "1403");
  EXPECT_EQ(Result("@GETENV('LASTERR', 'DBERRNUM') = 1403"), "1");
  EXPECT_EQ(Result("@GETENV('LASTERR', 'SQLSTATE')"), "NULL");
  EXPECT_EQ(Result("@GETENV('lasterr', 'DbErrMsg')"), "no row");
  EXPECT_EQ(Result("@STRCAT(@GETENV('LASTERR', 'OPTYPE'), @GETENV('LASTERR', 'ERRTYPE'))"),
            "DELETEDB");
}

TEST_F(CompilerTest, TheUserIsNeverThatOfAnEarlierChange) {
  for (const char* const text : {"@GETENV('TRANSACTION', 'USERNAME')", "@GETENV('USERNAME')",
                                 "@GETENV('ORATRANSACTION', 'USERNAME')"}) {
    const auto user = Build(text);
    EXPECT_TRUE(user->Needs().needs_user && !user->Needs().row_only);
    change.user = "clerk";
    EXPECT_EQ(Show(*user), "clerk");
    change.user = {};
    EXPECT_EQ(Show(*user), "NULL");
  }
}

TEST_F(CompilerTest, CheckingReportsEveryMistakeWithoutATable) {
  std::vector<std::string> causes;
  for (const Error& error : CheckExpression(Parse("@IF(@NOPE(a), @GETENV('GGHEADER', 'OPTYP'))"))) {
    causes.push_back(error.Cause());
  }
  EXPECT_THAT(causes,
              ElementsAre(HasSubstr("@IF takes 3"), HasSubstr("@NOPE"), HasSubstr("OPTYP")));
  EXPECT_TRUE(
      CheckExpression(Parse(R"(@CASE("a", "x", @STRNUM(b, RIGHT), @TOKEN("t")) > c)")).empty());
}

TEST_F(CompilerTest, SettlesDoubleQuotesByTheColumns) {
  EXPECT_EQ(Result(R"(@STRCAT("id", @GETENV("GGENVIRONMENT", "GROUPNAME")))"), "7REP1");
  EXPECT_EQ(Result(R"(@IF(@COLTEST("id", PRESENT), "yes", "no"))"), "yes");
  ExpectRefusal(R"(@STRCAT("id", "-"))", ErrorCode::kInvalidInput, "1:15");
}

TEST_F(CompilerTest, ComparesByType) {
  EXPECT_EQ(Result("code = 'ab' AND paid = 1 AND ratio > 1e400 AND id = '07'"), "1");
  EXPECT_EQ(Result("at = '2024-03-01 01:30:00.500+02' AND at < 'infinity'"), "1");
  EXPECT_EQ(Result("@GETENV('TRANSACTION', 'CSN') = '3/1A3F2C8'"), "1");
}

TEST_F(CompilerTest, GivesBooleansAndBytesInCanonicalForm) {
  EXPECT_EQ(Result("@AFTER(paid)"), "t");
  EXPECT_EQ(Result("@STRCAT(data, 'A')"), "\\x00ff41");
  EXPECT_EQ(Build("@GETVAL(data)")->AsColumn(), 4U);
  EXPECT_EQ(Build("@DBFUNCTION('now()')")->AsTargetSql(), "now()");
}

TEST_F(CompilerTest, GivesDatesInTheFormOfTheTarget) {
  const std::string commit = "@GETENV('GGHEADER', 'COMMITTIMESTAMP')";
  const std::string converted = "@DATE('DD MMM', 'YYYY-MM-DD HH:MI:SS.FFFFFF', " + commit + ")";
  EXPECT_EQ(Result(commit), "2024-02-29 13:05:09.250000");
  EXPECT_EQ(Into({LogicalType::kTimestampTz}, commit), "2024-02-29 13:05:09.25+00");
  EXPECT_EQ(Into({LogicalType::kTimestampTz}, converted), "2024-02-29 13:05:09.25+00");
  EXPECT_EQ(Into({.logical = LogicalType::kTimestamp, .scale = 0}, converted),
            "2024-02-29 13:05:09");
  EXPECT_EQ(Into({LogicalType::kDate}, "@IF(paid, " + converted + ", NULL)"), "2024-02-29");
  EXPECT_EQ(Into({LogicalType::kTime}, "@DATE('HH', 'HH:MI', at)"), "23:30:00");
  EXPECT_EQ(Into({LogicalType::kTimestamp}, "name"), "2024-02-29 13:05:09.25");
  EXPECT_THAT([&] { Into({LogicalType::kDate}, commit); }, FailsWith(ErrorCode::kRowRefused));
}

TEST_F(CompilerTest, FollowsTheTransaction) {
  const auto sequence =
      Build("@GETENV('GGHEADER', 'LOGRBA') * 10000000000 + @GETENV('GGHEADER', 'LOGPOSITION')");
  EXPECT_EQ(Show(*sequence), "30000000005");
  change.ordinal = 6;
  EXPECT_EQ(Show(*sequence), "30000000006");
  change.transaction.csn = Csn{4} << 32U;
  EXPECT_EQ(Show(*sequence), "40000000006");
}

TEST_F(CompilerTest, ReadsTokensAndStatistics) {
  const std::array tokens = {Value("41")};
  change.tokens = tokens;
  process.count = [](const TablePattern* tables, Statistic) { return tables == nullptr ? 10 : 2; };
  EXPECT_EQ(Result("@TOKEN('tkn-site') + 1"), "42");
  EXPECT_EQ(Result("@STRCAT(@TOKEN('TK_GROUP'), @TOKEN('TK_TABLE'))"), "EXT1shop.orders");
  EXPECT_EQ(Result("@GETENV('STATS', 'DML')"), "30");
  const auto delta = Build("@GETENV('DELTASTATS', 'TABLE', 'shop.*', 'INSERT')");
  EXPECT_EQ(Show(*delta), "2");
  EXPECT_EQ(Show(*delta), "0");
}

TEST_F(CompilerTest, ReportsWhatItDependsOn) {
  const Dependencies needs =
      Build("name = @PRESENT AND BEFORE.id <> @COALESCE(ratio, id)")->Needs();
  EXPECT_THAT(needs.columns, ElementsAre(1, 6, 0));
  EXPECT_THAT(needs.before_columns, ElementsAre(0));
  EXPECT_THAT(needs.guarded_columns, ElementsAre(1, 6));
  EXPECT_FALSE(needs.row_only);
  EXPECT_TRUE(Build("@RANGE(1, 3)")->Needs().row_only);
  EXPECT_EQ(Build("@BEFORE(id) > 1")->Test(change), std::nullopt);
}

TEST_F(CompilerTest, RangeUsesTheHashThatTheManualStates) {
  const std::uint64_t of_key = XXH3_64bits_withSeed("7", 1, 0);
  EXPECT_EQ(Result(fmt::format("@RANGE({}, 1000)", (of_key % 1000) + 1)), "1");
  EXPECT_EQ(Result(fmt::format("@RANGE({}, 1000)", ((of_key + 1) % 1000) + 1)), "0");
  row[1] = Value::Null();
  const std::uint64_t of_three =
      XXH3_64bits_withSeed("ab", 2, XXH3_64bits_withSeed("", 0, of_key + 1));
  EXPECT_EQ(Result(fmt::format("@RANGE({}, 1000, id, name, code)", (of_three % 1000) + 1)), "1");
}

TEST_F(CompilerTest, KeepsOneKeyForEveryRowAndNeverShowsIt) {
  setenv("TRAILGATE_TEST_KEY", "hunter2", 1);
  const auto mask = Build("@HMAC_SHA256(id, @GETENV('OSVARIABLE', 'TRAILGATE_TEST_KEY'))");
  EXPECT_EQ(Show(*mask), Result("@HMAC_SHA256('7', 'hunter2')"));
  row[0] = Value("8");
  EXPECT_EQ(Show(*mask), Result("@HMAC_SHA256('8', 'hunter2')"));
  for (const std::string key : {"hunter2", "hunter2.x", "@hunter2()", "'hunter2' + 1"}) {
    EXPECT_THAT(
        [&] { Build("@HMAC_SHA256(id, " + key + ")"); },
        testing::ThrowsMessage<Error>(testing::AllOf(
            HasSubstr("OSVARIABLE"), testing::Not(testing::ContainsRegex("hunter|HUNTER")))));
  }
}

}  // namespace
}  // namespace trailgate
