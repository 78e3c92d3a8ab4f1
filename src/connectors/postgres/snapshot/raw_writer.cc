#include "db/raw_writer.h"

#include <fmt/core.h>

#include "connectors/postgres/mark_log.h"
#include "connectors/postgres/plan_writer.h"
#include "connectors/postgres/postgres.h"
#include "connectors/postgres/snapshot/raw_format.h"
#include "connectors/postgres/target_catalog.h"
#include "connectors/postgres/writer_settings.h"
#include "connectors/sql/links.h"

namespace trailgate::postgres {
namespace {

// libpq shows a refused row only when its COPY ends, so a large table takes several.
constexpr std::size_t kMostBytesPerCopy = std::size_t{256} << 20;
// libpq keeps a copy of what it is given, and so does the server.
constexpr std::size_t kMostBytesPerMessage = std::size_t{1} << 20;

// A TRUNCATE must be allowed, and must not reach whoever captures this table in turn.
constexpr std::string_view kMayTruncateSql = R"(
  SELECT FROM pg_catalog.pg_class c
  WHERE c.oid = $1::regclass::oid AND c.relkind = 'r'
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE confrelid = c.oid)
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_publication_rel WHERE prrelid = c.oid))";

std::vector<std::string> TargetColumnNames(const TargetTable& table,
                                           std::span<const std::size_t> columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t index : columns) {
    names.push_back(table.columns.at(index).name);
  }
  return names;
}

class PostgresRawWriter : public RawWriter {
 public:
  explicit PostgresRawWriter(const DatabaseAddress& address)
      : address_(address), connection_(address, Connection::Purpose::kWriting) {
    TakeReplicaRole(connection_);
    MakeCommitsDurable(connection_);
  }

  bool Takes(const std::string& format, const TableSchema& source, const TargetTable& table,
             std::span<const std::size_t> columns) override {
    // COPY ignores rules, and a Target says best what a login lacks.
    if (table.has_live_triggers ||
        !dynamic_cast<const PostgresTable&>(table).missing_grants.empty()) {
      return false;
    }
    std::size_t place = 0;
    for (const Column& column : source.columns) {
      if (column.never_logged) {
        continue;
      }
      // The server would round a value to fit another type.
      if (place == columns.size() || table.columns.at(columns[place]).generated ||
          table.columns.at(columns[place]).type != column.type) {
        return false;
      }
      ++place;
    }
    return place == columns.size() &&
           (format == kTextFormat ||
            format == FastestFormat(connection_, table.name, TargetColumnNames(table, columns)));
  }

  void Mark(const std::string& mark) override { MarkSession(connection_, address_, mark); }

  void Begin(const std::string& format, const TargetTable& table,
             std::span<const std::size_t> columns, bool alone) override {
    table_ = table.name;
    binary_ = format != kTextFormat;
    const bool freezes = alone && BeginWithNewFile();
    if (!freezes) {
      connection_.Execute("BEGIN");
    }
    connection_.Execute("SET CONSTRAINTS ALL DEFERRED");
    copy_sql_ = fmt::format("COPY {} ({}) FROM STDIN (FORMAT {}, FREEZE {})", Identifier(table_),
                            sql::QuotedColumns(TargetColumnNames(table, columns)),
                            binary_ ? "binary" : "text", freezes);
    StartCopyIn();
  }

  void Write(std::string_view bytes) override {
    if (copied_bytes_ >= kMostBytesPerCopy) {
      EndCopyIn();
      StartCopyIn();
    }
    Send(bytes);
  }

  void Commit() override {
    EndCopyIn();
    ThrowIfRefused(connection_.Try("COMMIT"));
  }

 private:
  // Rows that go into a file of this transaction's own can be written frozen, which spares the
  // index builds and the first vacuum from writing every page again.
  bool BeginWithNewFile() {
    const std::string name = Identifier(table_);
    if (connection_.Execute(std::string(kMayTruncateSql), {name}).Empty()) {
      return false;
    }
    const Result rows = connection_.Try(fmt::format(
        "BEGIN; LOCK TABLE ONLY {0} IN ACCESS EXCLUSIVE MODE NOWAIT; SELECT FROM ONLY {0} LIMIT 1",
        name));
    if (!rows.Failed() && rows.Empty() && !connection_.Try("TRUNCATE ONLY " + name).Failed()) {
      return true;
    }
    connection_.Execute("ROLLBACK");
    return false;
  }

  void StartCopyIn() {
    connection_.Execute(copy_sql_);
    copied_bytes_ = 0;
    Send(binary_ ? kBinaryHeader : "");
  }

  void Send(std::string_view bytes) {
    copied_bytes_ += bytes.size();
    for (std::size_t at = 0; at < bytes.size(); at += kMostBytesPerMessage) {
      const std::string_view piece = bytes.substr(at, kMostBytesPerMessage);
      connection_.Check(
          PQputCopyData(connection_.Raw(), piece.data(), static_cast<int>(piece.size())));
      connection_.Flush();
    }
  }

  void EndCopyIn() {
    Send(binary_ ? kBinaryTrailer : "");
    connection_.Check(PQputCopyEnd(connection_.Raw(), nullptr));
    ThrowIfRefused(connection_.FinishCommand());
  }

  void ThrowIfRefused(const Result& result) const {
    if (!result.Failed()) {
      return;
    }
    if (result.IsTransient()) {
      throw result.ToError();
    }
    const Refusal refusal = RefusalOf(connection_, result);
    throw Error(ErrorCode::kRowRefused,
                fmt::format("table {} refused a row: {}", ToString(table_), refusal.message),
                refusal.remedy.empty() ? "alter the table so that it takes the source's rows"
                                       : refusal.remedy);
  }

  DatabaseAddress address_;
  Connection connection_;
  TableName table_;
  bool binary_ = false;
  std::string copy_sql_;
  std::size_t copied_bytes_ = 0;
};

}  // namespace

std::unique_ptr<RawWriter> OpenRawWriter(const DatabaseAddress& address) {
  return std::make_unique<PostgresRawWriter>(address);
}

}  // namespace trailgate::postgres
