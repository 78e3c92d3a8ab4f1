#include "connectors/postgres/snapshot/snapshot_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "connectors/postgres/snapshot/checksums.h"
#include "connectors/postgres/snapshot/parts.h"
#include "connectors/postgres/snapshot/raw_format.h"
#include "connectors/sql/links.h"

namespace trailgate::postgres {
namespace {

constexpr std::size_t kReadBatchBytes = std::size_t{1} << 20;
// Small enough to stay in the processor's cache on its way to the target.
constexpr std::size_t kRawRunBytes = std::size_t{256} << 10;

// Rows come in the order of their pages, whoever else is scanning and whatever the statistics say.
constexpr std::string_view kPageOrderSql = R"(
  SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0;
  SET LOCAL enable_indexscan = off; SET LOCAL enable_indexonlyscan = off;
  SET LOCAL enable_seqscan = on; SET LOCAL enable_tidscan = on;)";

// The text of a regclass and its kin leaves out a schema that is on the search path.
bool NamesObjects(const Column& column) {
  return column.type.logical == LogicalType::kOther && column.type.native.starts_with("reg");
}

}  // namespace

PostgresSnapshotReader::PostgresSnapshotReader(DatabaseAddress address, std::string snapshot_name,
                                               RightOfWay& way)
    : address_(std::move(address)), snapshot_name_(std::move(snapshot_name)), way_(way) {
  Import();
}

SnapshotReader::Size PostgresSnapshotReader::Estimate(const TableName& table) {
  return Look(table).size;
}

std::vector<std::string> PostgresSnapshotReader::Split(const TableName& table, std::size_t count) {
  const TableStorage stored = Look(table);
  return SplitIntoParts(stored, count, connection_->Version() >= 140000);
}

void PostgresSnapshotReader::Start(const TableRead& read) {
  StartCopy(read, false);
}

bool PostgresSnapshotReader::Read(RecordBatch& batch) {
  const std::vector<Column>& columns = read_.table->columns;
  for (std::size_t bytes = 0; bytes < kReadBatchBytes;) {
    CopyOut::Row row = NextRow();
    if (row.size == 0) {
      return false;
    }
    std::span<char> rest = row.Bytes();
    if (row.size >= kRawRunBytes) {
      batch.storage.Keep(std::move(row.memory), row.size);
    } else {
      rest = batch.storage.Allocate(row.size);
      std::copy_n(row.Bytes().data(), row.size, rest.data());
    }
    const std::span<Value> values = batch.storage.AllocateArray<Value>(columns.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (!columns[index].never_logged) {
        values[index] = TakeCopyValue(rest);
      }
    }
    batch.records.emplace_back(RowRecord{.schema = read_.table.get(), .after = values});
    bytes += row.size + values.size_bytes() + sizeof(Record);
  }
  return true;
}

std::string PostgresSnapshotReader::RawFormat(const TableSchema& table) {
  const std::vector<std::string> columns = LoggedColumnNames(table);
  return columns.empty() ? "" : FastestFormat(Idle(), table.table.name, columns);
}

void PostgresSnapshotReader::ReadRaw(const TableRead& read, const RawSink& take) {
  const bool binary = RawFormat(*read.table) != kTextFormat;
  StartCopy(read, binary);
  std::size_t header_bytes = binary ? kBinaryHeader.size() : 0;
  std::string run;
  std::uint64_t rows = 0;
  const auto hand_over = [&] {
    if (rows > 0) {
      take(run, std::exchange(rows, 0));
      run.clear();
    }
  };
  for (CopyOut::Row row = NextRow(); row.size != 0; row = NextRow()) {
    const std::string_view bytes =
        std::string_view(row.memory.get(), row.size).substr(std::exchange(header_bytes, 0));
    if (binary && bytes == kBinaryTrailer) {
      continue;
    }
    if (run.size() + bytes.size() > kRawRunBytes) {
      hand_over();
    }
    if (bytes.size() > kRawRunBytes) {
      take(bytes, 1);
    } else {
      run += bytes;
      ++rows;
    }
  }
  hand_over();
}

// Text is hashed as it is stored, so the same bytes must mean the same characters.
std::string PostgresSnapshotReader::ChecksumMethod() {
  return fmt::format("postgresql {}", PQparameterStatus(connection_->Raw(), "server_encoding"));
}

std::vector<BucketSum> PostgresSnapshotReader::Checksums(const TableSchema& table,
                                                         const Buckets& buckets) try {
  const TableStorage stored = LockTableStorage(Idle(), table.table.name);
  const std::string rows = SelectSql(stored, {}, sql::QuotedColumns(LoggedColumnNames(table)));
  const Result result = connection_->Try(ChecksumsSql(table, buckets, rows));
  if (result.Failed()) {
    throw ReadError(*connection_, table.table.name, result);
  }
  Release();
  return ReadChecksums(result, buckets);
} catch (const Error&) {
  way_.ExplainEnd(session_);
  throw;
}

void PostgresSnapshotReader::Import() {
  way_.Forget(session_);
  connection_ = std::make_unique<Connection>(address_, Connection::Purpose::kReading);
  session_ = PQbackendPID(connection_->Raw());
  way_.Watch(session_);
  const Result result = connection_->Try(ImportSnapshotSql(snapshot_name_) + "; SAVEPOINT idle");
  if (result.Failed()) {
    throw Error(ErrorCode::kUnavailable, "the snapshot has been lost: " + result.Message(),
                "try again; no pooler may stand between Trailgate and the server");
  }
}

// A cancellation could strike the next statement, so the session is replaced.
Connection& PostgresSnapshotReader::Idle() {
  if (copy_) {
    copy_.reset();
    Import();
  }
  return *connection_;
}

void PostgresSnapshotReader::Release() {
  connection_->Execute("ROLLBACK TO idle");
}

TableStorage PostgresSnapshotReader::Look(const TableName& table) {
  TableStorage stored = LockTableStorage(Idle(), table);
  Release();
  return stored;
}

void PostgresSnapshotReader::StartCopy(const TableRead& read, bool binary) {
  const TableStorage table = LockTableStorage(Idle(), read.table->table.name);
  read_ = read;
  const bool needs_users_path =
      !read.predicate.empty() && std::ranges::none_of(read.table->columns, NamesObjects);
  connection_->Execute(std::string(kPageOrderSql) +
                       (needs_users_path ? "SET LOCAL search_path TO DEFAULT" : ""));

  TableRead chosen = read;
  if (read.buckets) {
    chosen.predicate = BucketFilterSql(*read.buckets);
  }

  // The plain form is a little faster.
  const std::string columns = sql::QuotedColumns(LoggedColumnNames(*read.table));
  const bool is_plain = read.part.empty() && chosen.predicate.empty() && !table.partitioned &&
                        !table.has_generated_columns && !columns.empty();
  const std::string rows = is_plain ? fmt::format("{} ({})", Identifier(table.name), columns)
                                    : fmt::format("({})", SelectSql(table, chosen, columns));
  copy_.emplace(*connection_,
                fmt::format("COPY {} TO STDOUT (FORMAT {})", rows, binary ? "binary" : "text"));
}

CopyOut::Row PostgresSnapshotReader::NextRow() try {
  if (!copy_) {
    return {};
  }
  CopyOut::Row row = copy_->Next();
  if (row.size != 0) {
    return row;
  }
  const Result& outcome = copy_->Outcome();
  if (outcome.Failed() && !outcome.IsTransient() && !read_.predicate.empty()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("table {} cannot be read with its SQLPREDICATE: {}",
                            ToString(read_.table->table.name), outcome.Message()),
                "write a WHERE clause in PostgreSQL's own SQL", read_.predicate_where);
  }
  if (outcome.Failed()) {
    throw ReadError(*connection_, read_.table->table.name, outcome);
  }
  copy_.reset();
  Release();
  return {};
} catch (const Error&) {
  way_.ExplainEnd(session_);
  throw;
}

std::string ImportSnapshotSql(std::string_view name) {
  return "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT " +
         Literal(name);
}

}  // namespace trailgate::postgres
