#include <gmock/gmock.h>

#include "connectors/open.h"
#include "connectors/sqlite/sqlite_fixture.h"

namespace trailgate::sqlite {
namespace {

using testing::ElementsAre;

// The parameter is the journal mode.
class SqliteSnapshotTest : public SqliteFixture, public testing::WithParamInterface<std::string> {
 protected:
  SqliteSnapshotTest() {
    Sql("PRAGMA journal_mode = " + GetParam() + "; CREATE TABLE t (id INTEGER PRIMARY KEY)");
    const std::unique_ptr<CaptureSetup> setup = OpenCaptureSetup(address, log);
    setup->EnableLogging(selection);
    table = setup->DescribeTables(selection).at(0);
    start = setup->Register("reader");
  }

  static std::vector<std::string> Ids(SnapshotReader& reader, const TableRead& read) {
    RecordBatch batch;
    reader.Start(read);
    EXPECT_FALSE(reader.Read(batch));
    std::vector<std::string> ids;
    ids.reserve(batch.records.size());
    for (const Record& record : batch.records) {
      ids.emplace_back(std::get<RowRecord>(record).after[0].Text());
    }
    return ids;
  }

  DatabaseAddress address{.url = "sqlite:shop.db"};
  TableSelection selection{.entries = {{.pattern = {.table = {"*"}}}}};
  SilentLog log;
  std::shared_ptr<const TableSchema> table;
  SourcePosition start;
};

TEST_P(SqliteSnapshotTest, LetsOthersCommitAndDoesNotShowIt) {
  Sql("INSERT INTO t VALUES (1)");
  const auto snapshot = OpenSnapshot(address, {.positioned = false}, log);

  Sql("INSERT INTO t VALUES (2)");

  EXPECT_THAT(Ids(snapshot->Reader(0), {table}), ElementsAre("1"));
}

TEST_P(SqliteSnapshotTest, EndsATransactionOfTheSource) {
  Sql("INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)");
  const Csn at = OpenSnapshot(address, {}, log)->At();
  Sql("INSERT INTO t VALUES (3)");
  const auto source = OpenSource(address, {.registration = "reader", .tables = selection}, log);
  source->Start(start);

  std::map<Csn, int> rows_by_csn;
  Csn csn = 0;
  RecordBatch batch;
  for (ReadState state = ReadState::kMoreWaiting; state != ReadState::kDrained;) {
    state = source->Read(batch, {});
    for (const Record& record : batch.records) {
      if (const auto* const begin = std::get_if<BeginRecord>(&record)) {
        csn = begin->csn;
      } else if (std::holds_alternative<RowRecord>(record)) {
        ++rows_by_csn[csn];
      }
    }
  }

  EXPECT_THAT(rows_by_csn, ElementsAre(testing::Pair(at, 2), testing::Pair(testing::Gt(at), 1)));
}

TEST_P(SqliteSnapshotTest, SplitsTheWholeRangeOfRowidsAndFiltersEachPart) {
  Sql("INSERT INTO t VALUES (-9223372036854775808), (-1), (0), (5), (9223372036854775807)");
  const auto snapshot = OpenSnapshot(address, {.readers = 2}, log);
  SnapshotReader& reader = snapshot->Reader(snapshot->ReaderCount() - 1);

  std::vector<std::vector<std::string>> parts;
  for (const std::string& part : reader.Split(table->table.name, 3)) {
    parts.push_back(Ids(reader, {table, part, "WHERE t.id <> 5"}));
  }

  EXPECT_THAT(parts, ElementsAre(ElementsAre("-9223372036854775808"), ElementsAre("-1", "0"),
                                 ElementsAre("9223372036854775807")));
}

INSTANTIATE_TEST_SUITE_P(Journals, SqliteSnapshotTest, testing::Values("WAL", "DELETE"));

}  // namespace
}  // namespace trailgate::sqlite
