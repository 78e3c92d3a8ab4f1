#include <gmock/gmock.h>
#include <zlib.h>

#include <string>

#include "base/text.h"
#include "connectors/mysql/binlog/log_position.h"
#include "support/fails_with.h"
#include "support/offline_decoder.h"

namespace trailgate::mysql::binlog {
namespace {

using testing::ElementsAre;

// Writes a log in MariaDB's form, of one table whose only column is a TINYINT.
class BinlogEventsTest : public testing::Test {
 protected:
  BinlogEventsTest() { StartFile("binlog.000007", true); }

  [[nodiscard]] std::string Encode(EventType type, std::string_view body, std::uint32_t end = 0,
                                   std::uint16_t flags = 0) const {
    std::string event;
    AppendLittle(event, 1'700'000'000, 4);
    event += static_cast<char>(type);
    AppendLittle(event, 1, 4);
    AppendLittle(event, kHeaderBytes + body.size(), 4);
    AppendLittle(event, end, 4);
    AppendLittle(event, flags, 2);
    event += body;
    if (has_checksums || type == EventType::kFormat) {
      AppendLittle(event, crc32_z(0, reinterpret_cast<const Bytef*>(event.data()), event.size()),
                   4);
    }
    return event;
  }

  void StartFile(const std::string& name, bool with_checksums,
                 const std::string& version = "10.11.6-MariaDB-log") {
    log.Feed(Encode(EventType::kRotate, FromHex("0400000000000000") + name));
    has_checksums = with_checksums;
    log.Feed(Encode(EventType::kFormat,
                    FromHex("0400") + version + FromHex(with_checksums ? "0001" : "0000")));
  }

  void Begin() {
    log.Feed(Encode(EventType::kMariaGtid, FromHex("0900000000000000"
                                                   "00000000"
                                                   "00")));
  }
  void Run(const std::string& sql) {
    log.Feed(Encode(EventType::kQuery, std::string(14, '\0') + sql));
  }
  void Commit(std::uint32_t end = 0) {
    log.Feed(Encode(EventType::kCommit, std::string(8, '\0'), end));
  }

  void Insert(char id, std::string_view names = "0403026964") {
    const std::string table = FromHex(
        "2a0000000000"
        "0000");
    log.Feed(Encode(EventType::kTableMap, table +
                                              FromHex("017300"
                                                      "017400"
                                                      "0101"
                                                      "00"
                                                      "00") +
                                              FromHex(names)));
    log.Feed(Encode(EventType::kInsertV1, table +
                                              FromHex("01"
                                                      "01"
                                                      "00") +
                                              id));
  }

  [[nodiscard]] std::vector<std::string_view> Ids() const {
    std::vector<std::string_view> ids;
    for (const Record& record : log.batch.records) {
      if (const auto* const row = std::get_if<RowRecord>(&record)) {
        ids.push_back(row->after[0].Text());
      }
    }
    return ids;
  }

  bool has_checksums = false;
  OfflineDecoder log{true};
};

TEST_F(BinlogEventsTest, RowsAfterASavepointGoWithARollbackToIt) {
  Begin();
  Insert(1);
  Run("SAVEPOINT `a`");
  Insert(2);
  Run("ROLLBACK TO `A`");
  Insert(3);
  Run("COMMIT");
  EXPECT_THAT(Ids(), ElementsAre("1", "3"));
}

// The signs are as those servers log them for (y year, a int, b int unsigned).
TEST_F(BinlogEventsTest, EachFileSaysWhetherAYearHasAPlaceAmongTheSigns) {
  const std::string table = FromHex("2a00000000000000");
  for (const auto& [version, signs] :
       {std::pair("8.0.21", "010140"), {"8.0.22-log", "0101a0"}, {"10.6.4-MariaDB", "0101a0"}}) {
    StartFile("binlog.000008", true, version);
    Begin();
    log.Feed(Encode(EventType::kTableMap, table + FromHex("017300017400030d03030000") +
                                              FromHex(signs) + FromHex("0406017901610162")));
    log.Feed(Encode(EventType::kInsertV1, table + FromHex("03070064ffffffffffffffff")));
    Commit();

    EXPECT_THAT(std::get<RowRecord>(log.batch.records.back()).after,
                ElementsAre(Value("2000"), Value("-1"), Value("4294967295")))
        << version;
  }
}

TEST_F(BinlogEventsTest, AGroupThatRollsBackOrIsCutOffGivesNoRows) {
  Begin();
  Insert(1);
  Run("ROLLBACK");
  Begin();
  Insert(2);
  StartFile("binlog.1000000", false);
  Begin();
  Insert(3);
  Commit();
  EXPECT_THAT(Ids(), ElementsAre("3"));
  EXPECT_EQ(log.End().file, 1'000'000);
}

TEST_F(BinlogEventsTest, OffsetsGoOnPastFourGibibytes) {
  Begin();
  Commit(0xFFFFFFF0);
  Begin();
  Insert(1);
  Commit(0x100);
  EXPECT_EQ(log.End().offset, 0x100000100);
}

TEST_F(BinlogEventsTest, AWrongChecksumIsDamage) {
  std::string event = Encode(EventType::kCheckpoint, "body");
  event[kHeaderBytes] = 'B';
  EXPECT_THAT([&] { log.Feed(event); }, FailsWith(ErrorCode::kDamaged, "wrong checksum"));
}

TEST_F(BinlogEventsTest, AnUnknownEventStopsUnlessItSaysThatItMayBeIgnored) {
  log.Feed(Encode(EventType{99}, "", 0, 0x80));
  EXPECT_THAT([&] { log.Feed(Encode(EventType{99}, "")); },
              FailsWith(ErrorCode::kNotSupported, "unknown type 99"));
}

TEST_F(BinlogEventsTest, AnIncidentIsAGap) {
  EXPECT_THAT([&] { log.Feed(Encode(EventType::kIncident, "")); }, FailsWith(ErrorCode::kGap));
}

TEST_F(BinlogEventsTest, RowsWithoutColumnNamesAreNotGuessedAt) {
  Begin();
  Insert(1, "");
  EXPECT_THAT([&] { Commit(); }, FailsWith(ErrorCode::kNotSupported, "binlog_row_metadata"));
}

TEST(GtidSetTest, KeepsHolesAndTagsThroughAToken) {
  const std::string uuid = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
  LogPosition position{.naming = Naming::kMysqlGtid,
                       .gtids = GtidSet::ParseMysql(uuid + ":1-10:12-20:t1:5"),
                       .lift = 100};
  position = LogPosition::From(position.ToSourcePosition());
  EXPECT_EQ(position.ToCsn(), 121);
  EXPECT_FALSE(position.gtids.Contains(GtidSet::ParseMysql(uuid + ":11")));
  EXPECT_FALSE(position.gtids.Contains(GtidSet::ParseMysql(uuid + ":t1:4")));
  position.gtids.Add(GtidSet::ParseMysql(uuid + ":9-13"));
  EXPECT_TRUE(position.gtids.Contains(GtidSet::ParseMysql(uuid + ":1-20:t1:5")));
  EXPECT_EQ(position.ToCsn(), 122);
}

TEST(GtidSetTest, CsnsRiseWhenTwoMariaDbServersUseOneNumber) {
  LogPosition position{.naming = Naming::kMariaGtid};
  ASSERT_TRUE(position.Pass({MariaOrigin(0, 2), 7}, {}));
  EXPECT_TRUE(position.Pass({MariaOrigin(0, 1), 7}, {}));
  EXPECT_FALSE(position.Pass({MariaOrigin(0, 1), 7}, {}));
}

TEST(GtidSetTest, ThePositionOfAnotherEngineIsAGap) {
  EXPECT_THAT([] { std::ignore = LogPosition::From({1, "P"}); }, FailsWith(ErrorCode::kGap));
}

TEST_F(BinlogEventsTest, TheSessionIsReadPastTheDefaultCollationsOfMariaDb11) {
  const std::string variables = FromHex(
                                    "83012d000009"    // utf8mb4 has collation 2304
                                    "04080008002d00"  // the client speaks latin1
                                    "0506") +
                                "+05:30" + FromHex("8202");  // an ALTER that has only started
  std::string body(11, '\0');
  AppendLittle(body, variables.size(), 2);
  has_checksums = false;
  const std::string event = Encode(EventType::kQuery, body + variables + '\0' + "ALTER TABLE t");

  std::string buffer;
  const Query query = ParseQuery(ParseEvent(event), buffer);

  EXPECT_EQ(query.collation, 8);
  EXPECT_EQ(query.server_collation, 45);
  EXPECT_EQ(query.utf8mb4_collation, 2304);
  EXPECT_EQ(query.time_zone, "+05:30");
  EXPECT_FALSE(query.has_taken_effect);
}

LoggedStatement Classified(std::string_view sql) {
  return Classify({.database = "shop", .text = sql});
}

TEST(LoggedStatementTest, TruncateIsFoundBehindCommentsAndSettings) {
  for (const char* const sql :
       {"truncate `it``s`", "/* a */ TRUNCATE -- b\n TABLE shop . `it``s` WAIT 1",
        "/*!40000 TRUNCATE*/ `it``s`", "SET STATEMENT a='FOR' FOR TRUNCATE `it``s`"}) {
    EXPECT_EQ(Classified(sql).kind, LoggedStatement::Kind::kTruncate) << sql;
    EXPECT_THAT(Classified(sql).tables, ElementsAre(TableName{"shop", "it`s"})) << sql;
  }
  EXPECT_THAT(Classified("ALTER TABLE t DROP PARTITION p1, p2").partitions,
              ElementsAre("p1", "p2"));
  EXPECT_EQ(Classified("ALTER TABLE t COMMENT 'it\\'s DROP PARTITION'").kind,
            LoggedStatement::Kind::kDefinition);
}

TEST(LoggedStatementTest, AWriteNamesItsTableOnlyIfItCanTouchNoOther) {
  EXPECT_THAT(Classified("INSERT IGNORE INTO a.b VALUES (F(1))").tables,
              ElementsAre(TableName{"a", "b"}));
  EXPECT_THAT(Classified("DELETE FROM b WHERE F(1)").calls, ElementsAre("f"));
  for (const char* const sql : {"UPDATE a, b SET x = 1", "DELETE a FROM a JOIN b", "SELECT f()"}) {
    EXPECT_EQ(Classified(sql).kind, LoggedStatement::Kind::kWrite) << sql;
    EXPECT_THAT(Classified(sql).tables, testing::IsEmpty()) << sql;
  }
}

TEST(LoggedStatementTest, WritesAreToldFromDefinitionsThatLookAlike) {
  for (const char* const sql :
       {"ANALYZE UPDATE a SET x = 1", "ANALYZE FORMAT=JSON DELETE FROM a",
        "EXPLAIN ANALYZE UPDATE a, b SET x = f()", "CREATE TABLE a TABLE b",
        "CREATE TABLE a AS VALUES ROW(1)", "CREATE TABLE a AS VALUES (1)"}) {
    EXPECT_EQ(Classified(sql).kind, LoggedStatement::Kind::kWrite) << sql;
  }
  for (const char* const sql :
       {"ANALYZE TABLE a", "CREATE TABLE a LIKE shop.select",
        "CREATE TABLE a (x int) PARTITION BY LIST (x) (PARTITION p VALUES IN (1))"}) {
    EXPECT_EQ(Classified(sql).kind, LoggedStatement::Kind::kDefinition) << sql;
  }
  EXPECT_THAT(Classified("TRUNCATE .a").tables, ElementsAre(TableName{"shop", "a"}));
}

TEST(LoggedStatementTest, AWriteListsWhatItCallsAndReads) {
  const LoggedStatement write = Classified(
      "INSERT INTO t SELECT d.abs(1), `ln`(2), TRIM(a FROM b), x FROM (d.a, d.b) "
      "USE INDEX FOR ORDER BY (i, j) JOIN d.c ON k.where = 1, (SELECT 1 FROM d.d) e, d.f "
      "WHERE x IN (TABLE d.g) ORDER BY y, z");
  EXPECT_THAT(write.calls, testing::IsSupersetOf({".abs", "`ln`", "trim"}));
  std::string names;
  for (const TableName& table : write.reads) {
    names += table.name;
  }
  EXPECT_EQ(names, "abcdfg");
}

}  // namespace
}  // namespace trailgate::mysql::binlog
