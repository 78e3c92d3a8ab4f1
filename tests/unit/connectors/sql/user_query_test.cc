#include "connectors/sql/user_query.h"

#include <gmock/gmock.h>

#include "support/fails_with.h"

namespace trailgate::sql {
namespace {

using testing::ElementsAre;

constexpr SqlSyntax kPostgres{.has_postgres_quoting = true};

SqlCall Call(const std::string& text, const std::vector<std::string>& names) {
  SqlCall call{.text = text};
  for (const std::string& name : names) {
    call.parameters.push_back({name});
  }
  return call;
}

// Without blanks.
std::string Rewritten(const std::string& text, const std::vector<std::string>& names = {},
                      SqlSyntax syntax = kPostgres) {
  std::string sql = ReadUserQuery(Call(text, names), syntax, '$').sql;
  std::erase(sql, ' ');
  return sql;
}

std::vector<std::size_t> Bound(const std::string& text, const std::vector<std::string>& names) {
  std::vector<std::size_t> parameters;
  std::ranges::transform(ReadUserQuery(Call(text, names), kPostgres, '$').placeholders,
                         std::back_inserter(parameters), &Placeholder::parameter);
  return parameters;
}

TEST(UserQueryTest, FindsNoPlaceholderInQuotesCommentsCastsOrSlices) {
  for (const std::string hidden : {"':b''?'", "\":b\"", "E'\\':b'", "$t$:b$$?$t$", "/*/*?*/:b*/",
                                   "--:b?\n", "x::b", "x[a:b]", "x[1:2]"}) {
    EXPECT_EQ(Rewritten("select" + (' ' + hidden) + ",:a", {"a"}), "select" + hidden + ",$1");
  }
  EXPECT_EQ(Rewritten("select [:b],`?`,?", {"a"}, {.has_bracketed_names = true}),
            "select[:b],`?`,$1");
}

TEST(UserQueryTest, TellsJsonOperatorsFromPlaceholders) {
  EXPECT_EQ(Rewritten("select d ? k"), "selectd?k");
  EXPECT_EQ(Rewritten("select d ? :k", {"k"}), "selectd?$1");
  EXPECT_EQ(Rewritten("select d ? 'k', d ?| a, ?||'x', d ? ?", {"a", "b"}),
            "selectd?'k',d?|a,$1||'x',d?$2");
}

TEST(UserQueryTest, PairsPlaceholdersByNameNumberOrOrder) {
  EXPECT_THAT(Bound("select :B, :a, :b", {"a", "b"}), ElementsAre(1, 0, 1));
  EXPECT_THAT(Bound("select ?, ?", {"P2", "p1"}), ElementsAre(1, 0));
  EXPECT_THAT(Bound("select ?, ?", {"z", "a"}), ElementsAre(0, 1));
  EXPECT_THAT(Bound("select $2, :1", {"z", "a"}), ElementsAre(1, 0));
}

TEST(UserQueryTest, TakesOracleHabits) {
  EXPECT_EQ(Rewritten("select 1 from SYS.DUAL d;"), "select1from(SELECT'X'ASdummy)d");
  EXPECT_EQ(Rewritten("select 1 from dual.t"), "select1fromdual.t");
  EXPECT_EQ(Rewritten("begin s.p; end;"), "CALLs.p()");
  EXPECT_EQ(Rewritten("insert into t select 1 returning a into b"), "insertintotselect1returninga");
  const SqlCall call = Call("select a, b INTO :X, y from t", {});
  EXPECT_THAT(ReadUserQuery(call, kPostgres, '$').into_names, ElementsAre("x", "y"));
}

TEST(UserQueryTest, RefusesWhatCannotRunInsideATransaction) {
  for (const char* const text : {"", "commit", "select 1; select 2", "select 'a", "select /*",
                                 "select :a", "select $1", "begin; end"}) {
    EXPECT_THAT([&] { Rewritten(text); }, FailsWith(ErrorCode::kInvalidInput)) << text;
  }
  EXPECT_THAT([] { Rewritten("select 1", {"a"}); },
              FailsWith(ErrorCode::kInvalidInput, "no placeholder for the parameter a"));
}

}  // namespace
}  // namespace trailgate::sql
