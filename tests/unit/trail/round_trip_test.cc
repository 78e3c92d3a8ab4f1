#include <random>

#include "trail/ddl_format.h"
#include "trail/trail_fixture.h"

namespace trailgate {
namespace {

using RoundTripTest = TrailFixture;

std::string Show(std::span<const Value> image) {
  std::string text;
  for (const Value& value : image) {
    text += fmt::format("({} {} {})", value.IsNull(), value.IsAbsent(), value.Text());
  }
  return text;
}

std::string Show(const BeginRecord& begin) {
  return fmt::format("begin {} {} {}", begin.csn, begin.commit_time.time_since_epoch().count(),
                     begin.transaction_id);
}

std::string Show(const RowRecord& row) {
  return fmt::format("row {} {} {} -> {} {} {} {}", static_cast<int>(row.operation),
                     row.schema->table.name.name, Show(row.before), Show(row.after),
                     Show(row.tokens), static_cast<int>(row.if_missing), row.user);
}

std::string Show(const TruncateRecord& truncate) {
  std::string text = "truncate";
  for (const TruncatedTable& table : truncate.tables) {
    text += fmt::format(" {}/{}/{}/{}/{}", table.schema->table.name.name, table.partition,
                        table.partition_bounds, Show(table.tokens), table.user);
  }
  return text;
}

std::string Show(const DdlRecord& change) {
  return trail::EncodeDdl(*change.ddl);
}

std::string Show(const CommitRecord& commit) {
  return fmt::format("commit {} {}", commit.csn, commit.resume_token);
}

std::string Show(const HeartbeatRecord& heartbeat) {
  return fmt::format("heartbeat {} {} {}", heartbeat.csn, heartbeat.resume_token,
                     heartbeat.time.time_since_epoch().count());
}

std::size_t Digest(const Record& record) {
  return std::hash<std::string>()(std::visit([](const auto& one) { return Show(one); }, record));
}

// Writes random transactions, and remembers a digest of each record.
class Workload {
 public:
  explicit Workload(unsigned seed) : random_(seed) {}

  std::size_t Below(std::size_t limit) { return random_() % limit; }

  void WriteTransaction(TrailWriter& writer) {
    const auto append = [&](const Record& record) {
      writer.Append(record);
      digests.push_back(Digest(record));
    };
    const Timestamp time(std::chrono::microseconds(static_cast<std::int64_t>(random_())));
    if (Below(8) == 0) {
      append(HeartbeatRecord{random_(), Text(), time});
      return;
    }
    append(BeginRecord{random_(), time, random_()});
    for (std::size_t rows = Below(Below(20) == 0 ? 1000 : 5); rows > 0; --rows) {
      const TableSchema& table = Table();
      append(RowRecord{static_cast<Operation>(1 + Below(3)), &table, Image(table.columns.size()),
                       Image(table.columns.size()), Image(table.token_names.size()),
                       static_cast<IfMissing>(Below(3)), Below(2) == 0 ? "ada" : ""});
      if (Below(500) == 0) {
        writer.Sync();
      }
    }
    if (Below(10) == 0) {
      const TableSchema& second = Table();
      const std::vector<TruncatedTable> tables = {
          {&Table()}, {&second, Text(), Text(), Image(second.token_names.size()), "bob"}};
      append(TruncateRecord{tables});
    }
    if (Below(10) == 0) {
      const Ddl ddl{.statement = std::string(Text()), .table = Table().table};
      append(DdlRecord{&ddl});
    }
    append(CommitRecord{random_(), Text()});
    storage_ = {};
  }

  std::vector<std::size_t> digests;

 private:
  const TableSchema& Table() {
    if (tables_.empty() || Below(100) == 0) {
      tables_.push_back(MakeSchema(fmt::format("t{}", tables_.size()), Below(6)));
      tables_.back()->token_names.resize(Below(3), "token");
    }
    return *tables_[Below(tables_.size())];
  }

  std::string_view Text() {
    const std::size_t size = Below(Below(1000) == 0 ? 600'000 : 300);
    return storage_.Copy(std::string(size, static_cast<char>(random_())));
  }

  std::span<const Value> Image(std::size_t width) {
    const auto image = storage_.AllocateArray<Value>(Below(3) == 0 ? 0 : width);
    for (Value& value : image) {
      if (Below(5) != 0) {
        value = Below(5) == 0 ? Value::Null() : Value(Text());
      }
    }
    return image;
  }

  std::mt19937_64 random_;
  std::vector<std::shared_ptr<TableSchema>> tables_;
  Storage storage_;
};

struct Boundary {
  TrailPosition position;
  std::size_t records_before = 0;
};

std::vector<Boundary> ReadAndCompare(TrailReader& reader, const std::vector<std::size_t>& digests) {
  std::vector<Boundary> boundaries;
  std::vector<std::size_t> read;
  for (RecordBatch batch; reader.Read(batch);) {
    for (const Record& record : batch.records) {
      read.push_back(Digest(record));
      if (const auto* commit = std::get_if<CommitRecord>(&record)) {
        boundaries.push_back({commit->trail_end, read.size()});
      } else if (const auto* heartbeat = std::get_if<HeartbeatRecord>(&record)) {
        boundaries.push_back({heartbeat->trail_end, read.size()});
      }
    }
  }
  EXPECT_EQ(read, digests);
  return boundaries;
}

void ExpectToResumeAt(TrailReader& reader, const Boundary& boundary,
                      const std::vector<std::size_t>& digests) {
  reader.Seek(boundary.position);
  RecordBatch batch;
  EXPECT_EQ(reader.Read(batch), boundary.records_before < digests.size());
  for (std::size_t i = 0; i < std::min<std::size_t>(batch.records.size(), 100); ++i) {
    ASSERT_EQ(Digest(batch.records[i]), digests.at(boundary.records_before + i));
  }
}

class SeededRoundTripTest : public TrailFixture, public testing::WithParamInterface<unsigned> {};

TEST_P(SeededRoundTripTest, ReadsBackEveryRecordFromAnyBoundary) {
  Workload workload(GetParam());
  Restart(std::uint64_t{500'000} << GetParam());
  writer->UseKey(GetParam() % 2 == 0 ? std::nullopt : std::optional<std::string>("one"));
  for (int i = 0; i < 300; ++i) {
    workload.WriteTransaction(*writer);
    if (workload.Below(30) == 0) {
      writer->Sync();
    }
  }
  writer->Sync();

  const auto reader = OpenFileTrailReader(kPrefix, TestKey);
  const std::vector<Boundary> boundaries = ReadAndCompare(*reader, workload.digests);
  ASSERT_EQ(boundaries.size(), 300);
  for (int i = 0; i < 40; ++i) {
    const Boundary& boundary = boundaries[workload.Below(boundaries.size())];
    ExpectToResumeAt(*reader, boundary, workload.digests);
    ExpectToResumeAt(*OpenFileTrailReader(kPrefix, TestKey), boundary, workload.digests);
  }
}

TEST_P(SeededRoundTripTest, RowsThatAreCopiedEncodedReadBackTheSame) {
  Workload workload(GetParam());
  Restart(200'000);
  for (int i = 0; i < 100; ++i) {
    workload.WriteTransaction(*writer);
  }
  writer->Sync();

  const auto copy = OpenFileTrailWriter({.prefix = "dirdat/bb", .file_bytes = 70'000});
  copy->Recover();
  const auto reader = OpenFileTrailReader(kPrefix, {}, [](const TableSchema&) { return true; });
  for (RecordBatch batch; reader->Read(batch);) {
    for (const Record& record : batch.records) {
      const auto* const row = std::get_if<RowRecord>(&record);
      ASSERT_TRUE(row == nullptr || (row->after.empty() && !row->encoded.empty()));
      copy->Append(record);
    }
  }
  copy->Sync();

  ReadAndCompare(*OpenFileTrailReader("dirdat/bb"), workload.digests);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeededRoundTripTest, testing::Range(0U, 6U));

TEST_F(RoundTripTest, ATableSaysWhetherItLogsUsers) {
  schema->logs_user = true;
  Restart();
  WriteSynced({1});
  const auto reader = OpenFileTrailReader(kPrefix);
  RecordBatch batch;
  ASSERT_TRUE(reader->Read(batch));
  EXPECT_TRUE(std::get<RowRecord>(batch.records.at(1)).schema->logs_user);
}

TEST_F(RoundTripTest, ATableNamesTheCascadesThatAreNotLogged) {
  using enum UnloggedCascade::Action;
  schema->cascades = {
      {{"shop", "lines"}, {"a", "b"}, {"shop", "orders"}, {"c", "d"}, kCascade, kSetNull}};
  const Collation blind{"blind", true, Collation::Certainty::kPlainText,
                        std::make_shared<const std::string>("AAa\xFF")};
  schema->cascades[0].collations = {blind, blind};
  schema->skips_cascades = true;
  Restart();
  WriteSynced({1});
  const auto reader = OpenFileTrailReader(kPrefix);
  RecordBatch batch;
  ASSERT_TRUE(reader->Read(batch));
  const TableSchema& read = *std::get<RowRecord>(batch.records.at(1)).schema;
  EXPECT_EQ(read.cascades, schema->cascades);
  EXPECT_TRUE(read.skips_cascades);
  const Collation& second = read.cascades.at(0).collations.at(1);
  EXPECT_TRUE(second.ignores_trailing_spaces);
  EXPECT_EQ(second.certainty, blind.certainty);
  EXPECT_EQ(*second.folds, *blind.folds);
}

TEST_F(RoundTripTest, ReadsAndContinuesATrailOfTheFirstRelease) {
  const std::filesystem::path checkout = std::filesystem::path(TRAILGATE_DOCS).parent_path();
  std::filesystem::copy(checkout / "tests/unit/trail/first_release", "dirdat");
  const auto reader = OpenFileTrailReader(kPrefix);
  std::vector<std::string> records;
  for (RecordBatch batch; reader->Read(batch);) {
    for (const Record& record : batch.records) {
      records.push_back(std::visit([](const auto& one) { return Show(one); }, record));
    }
  }
  EXPECT_THAT(records,
              testing::ElementsAre(
                  "begin 1 5 9", "row 1 orders  -> (false false 7)(true false ) (false false t) 0 ",
                  "commit 1 one", "heartbeat 2 two 6", "begin 3 7 10", "truncate orders////",
                  "commit 3 three"));

  EXPECT_EQ(Restart().source_position, (SourcePosition{3, "three"}));
  WriteSynced({4});
  EXPECT_THAT(ReadFrom(), Gave({1, 3, 4}));
}

TEST_F(RoundTripTest, OneDefinitionHasOneAddressAcrossFiles) {
  schema->table = {{"s\xff", "t"}, true, true};
  schema->columns = {{"n", {LogicalType::kDecimal, "numeric(5,-2)", 5, -2}, true, false, true},
                     {"c", {LogicalType::kText, "character(3)", 3, ColumnType::kUnlimited, true}}};
  schema->token_names = {"tk-host", "tk-user"};
  schema->origin = {"host", "", "user", "EXT"};
  Restart(1);
  for (const Csn csn : {1, 2}) {
    writer->Append(BeginRecord());
    writer->Append(RowRecord{.schema = schema.get()});
    Commit(csn);
  }
  writer->Sync();

  const auto reader = OpenFileTrailReader(kPrefix);
  RecordBatch batch;
  ASSERT_TRUE(reader->Read(batch));
  const TableSchema* const first = std::get<RowRecord>(batch.records.at(1)).schema;
  ASSERT_TRUE(reader->Read(batch));
  EXPECT_EQ(std::get<RowRecord>(batch.records.at(1)).schema, first);
  EXPECT_EQ(first->shared_from_this()->table, schema->table);
  EXPECT_EQ(first->columns, schema->columns);
  EXPECT_EQ(first->token_names, schema->token_names);
  EXPECT_EQ(first->origin, schema->origin);
}

TEST_F(RoundTripTest, AReaderFindsEachTransactionWhereTheWriterSaidItWouldStart) {
  std::vector<TrailPosition> starts;
  for (Csn csn = 0; csn < 30; ++csn) {
    if (csn % 20 == 0) {
      Restart(400'000);
    }
    starts.push_back(writer->Position());
    BeginWithRow(csn, csn % 7 == 3 ? 300'000 : 5);
    Commit(csn);
    if (csn % 5 == 4) {
      writer->Sync();
    }
  }
  for (Csn csn = 0; csn < starts.size(); ++csn) {
    EXPECT_EQ(ReadFrom(starts[csn]).commits.at(0), csn);
  }
}

TEST_F(RoundTripTest, BatchesStaySmallEvenWhenEveryValueIsNull) {
  const auto wide = MakeSchema("wide", 1000);
  const std::vector<Value> nulls(1000, Value::Null());
  Restart();
  writer->Append(BeginRecord());
  for (int i = 0; i < 3000; ++i) {
    writer->Append(RowRecord{.schema = wide.get(), .after = nulls});
  }
  Commit(1);
  writer->Sync();

  const auto reader = OpenFileTrailReader(kPrefix);
  std::size_t records = 0;
  for (RecordBatch batch; reader->Read(batch); records += batch.records.size()) {
    EXPECT_LT(batch.storage.Bytes(), 8 << 20);
  }
  EXPECT_EQ(records, 3002);
}

}  // namespace
}  // namespace trailgate
