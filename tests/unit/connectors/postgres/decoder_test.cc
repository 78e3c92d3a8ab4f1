#include "connectors/postgres/decoder.h"

#include <gtest/gtest.h>

#include "support/fails_with.h"

namespace trailgate::postgres {
namespace {

using namespace std::string_literals;

constexpr std::uint32_t kSelected = 1;
constexpr std::uint32_t kOtherTable = 2;

class PlainResolver : public RelationResolver {
 public:
  std::shared_ptr<const TableSchema> Resolve(const Relation& relation,
                                             const BeginRecord& /*transaction*/) override {
    auto schema = std::make_shared<TableSchema>();
    for (const Relation::Attribute& attribute : relation.attributes) {
      schema->columns.push_back({.name = attribute.name, .logs_old_value = attribute.in_identity});
    }
    return relation.id == kSelected ? schema : nullptr;
  }

  bool NamesUsers(const Relation& /*relation*/) override { return names_users; }

  std::vector<TruncatedTable> ResolveTruncate(std::span<const std::uint32_t> /*relation_ids*/,
                                              const BeginRecord& /*transaction*/,
                                              Storage& /*storage*/) override {
    return {};
  }

  bool names_users = false;
};

template <typename Unsigned>
std::string Number(Unsigned value) {
  std::string bytes;
  AppendInteger(bytes, value);
  return bytes;
}

std::string Text(const std::string& text) {
  return "t" + Number<std::uint32_t>(text.size()) + text;
}

std::string Image(char kind, const std::string& key, const std::string& other) {
  return kind + Number<std::uint16_t>(2) + key + other;
}

class DecoderTest : public testing::Test {
 protected:
  void Decode(const std::string& message) { decoder.Decode(batch.storage.Copy(message), batch); }

  void Begin(Lsn commit) {
    Decode("B" + Number(commit) + Number<Lsn>(0) + Number<std::uint32_t>(7));
    const std::string type = Number<std::uint32_t>(25) + Number(UINT32_MAX);
    const std::string rest = "s\0t\0d"s + Number<std::uint16_t>(2) + "\1id\0"s + type + "\0body\0"s;
    Decode("R" + Number(kSelected) + rest + type);
    Decode("R" + Number(kOtherTable) + rest + type);
  }

  void Commit(Lsn commit) {
    Decode("C\0"s + Number(commit) + Number(commit + 10) + Number<Lsn>(0));
  }

  PlainResolver resolver;
  Decoder decoder{resolver, {.lsn = 100}};
  RecordBatch batch;
};

TEST_F(DecoderTest, TellsAbsentFromNullAndTakesAnUnchangedKeyFromTheOldRow) {
  Begin(100);
  Decode("U" + Number(kSelected) + Image('K', Text("long key"), "n") + Image('N', "u", "u"));

  const auto& row = std::get<RowRecord>(batch.records.at(1));
  EXPECT_TRUE(row.before[1].IsAbsent());
  EXPECT_EQ(row.after[0].Text(), "long key");
  EXPECT_TRUE(row.after[1].IsAbsent());
}

TEST_F(DecoderTest, DropsATransactionThatTheServerRepeats) {
  Begin(99);
  Decode("I" + Number(kSelected) + Image('N', Text("1"), "n"));
  Commit(99);

  EXPECT_TRUE(batch.records.empty());
}

TEST_F(DecoderTest, ShowsOtherTablesTransactionsOnlyAsAHeartbeat) {
  Begin(200);
  Decode("I" + Number(kOtherTable) + Image('N', Text("1"), "n"));
  Commit(200);
  decoder.AddHeartbeat(batch, {}, false);

  ASSERT_EQ(batch.records.size(), 1);
  EXPECT_EQ(ParseToken(std::get<HeartbeatRecord>(batch.records[0]).resume_token).lsn, 210);
}

TEST_F(DecoderTest, AUserLastsToTheEndOfItsTransaction) {
  resolver.names_users = true;
  const std::string change = "I" + Number(kSelected) + Image('N', Text("1"), "n");
  Begin(200);
  Decode("I" + Number(kOtherTable) + Image('N', Text("7"), Text("alice")));
  Decode(change);
  Commit(200);
  Begin(300);
  Decode(change);

  EXPECT_EQ(std::get<RowRecord>(batch.records.at(1)).user, "alice");
  EXPECT_EQ(std::get<RowRecord>(batch.records.at(4)).user, "");
}

TEST_F(DecoderTest, DoesNotMoveItsPositionInsideATransaction) {
  Begin(200);
  decoder.Reached(500);

  EXPECT_EQ(decoder.Position(), 100);
}

TEST_F(DecoderTest, StopsAtAnUnknownMessageButNotAtAStrayAbort) {
  Decode("A" + Number<Lsn>(0));

  EXPECT_THAT([&] { Decode("Z"); }, FailsWith(ErrorCode::kDamaged, "unknown kind"));
}

TEST_F(DecoderTest, StopsAtAMessageCutAtAnyLength) {
  Begin(200);
  const std::string whole = "I" + Number(kSelected) + Image('N', Text("1"), Text("body"));
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THAT([&] { Decode(whole.substr(0, length)); }, FailsWith(ErrorCode::kDamaged));
  }
}

}  // namespace
}  // namespace trailgate::postgres
