#include "connectors/sqlite/snapshot_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/sqlite/canonical_value.h"
#include "connectors/sqlite/tables.h"

namespace trailgate::sqlite {
namespace {

constexpr std::size_t kSnapshotBatchBytes = std::size_t{1} << 20U;

Affinity AffinityOfColumn(const SqliteTable& table, const std::string& name) {
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    if (EqualsIgnoreCase(table.columns[index].name, name)) {
      return table.affinities[index];
    }
  }
  throw Error(ErrorCode::kNotFound,
              fmt::format("table {} has no column {}", ToString(table.name), QuotedName(name)),
              "run the command again, now that the table has been altered");
}

class SqliteSnapshotReader final : public SnapshotReader {
 public:
  explicit SqliteSnapshotReader(Database database) : database_(std::move(database)) {}

  Size Estimate(const TableName& table) override {
    const std::string name = QuotedName(table.name);
    const std::uint64_t rows = database_.QueryInteger("SELECT count(*) FROM " + name);
    return {rows, rows * SampleRowBytes(database_, name)};
  }

  std::vector<std::string> Split(const TableName& table, std::size_t count) override {
    const std::string rowid = ReadTable(database_, table.name)->rowid_name;
    if (rowid.empty() || count < 2) {
      return {""};
    }
    const auto extreme = [&](std::string_view function) -> std::uint64_t {
      return database_.QueryInteger(
          fmt::format("SELECT {}({}) FROM {}", function, rowid, QuotedName(table.name)));
    };
    // Unsigned, because two rowids may be further apart than the largest one is from zero.
    const std::uint64_t first = extreme("min");
    const std::uint64_t last = extreme("max");
    const std::uint64_t step = (last - first) / count;
    if (step == 0) {
      return {""};
    }
    std::vector<std::string> parts(count);
    for (std::size_t index = 0; index < count; ++index) {
      const std::uint64_t start = first + (index * step);
      const std::uint64_t end = index + 1 == count ? last : start + step - 1;
      parts[index] = fmt::format("{} BETWEEN {} AND {}", rowid, static_cast<std::int64_t>(start),
                                 static_cast<std::int64_t>(end));
    }
    return parts;
  }

  void Start(const TableRead& read) override {
    query_.reset();
    table_ = read.table;
    const std::shared_ptr<const SqliteTable> stored = ReadTable(database_, table_->table.name.name);
    forms_.clear();
    std::string columns;
    for (const Column& column : table_->columns) {
      if (!column.never_logged) {
        columns += forms_.empty() ? "" : ", ";
        columns += QuotedName(column.name);
        forms_.push_back({column.type.logical, AffinityOfColumn(*stored, column.name)});
      }
    }
    std::string source = QuotedName(stored->name.name);
    if (!read.part.empty()) {
      source = fmt::format("(SELECT * FROM {0} WHERE {1}) AS {0}", source, read.part);
    }
    try {
      query_.emplace(database_,
                     fmt::format("SELECT {} FROM {} {}", columns.empty() ? "NULL" : columns, source,
                                 read.predicate));
    } catch (const StatementFailure& failure) {
      throw Error(failure.Code(),
                  fmt::format("cannot read table {}: {}", ToString(stored->name), failure.Cause()),
                  read.predicate.empty() ? "" : "correct the SQLPREDICATE", read.predicate_where);
    }
  }

  bool Read(RecordBatch& batch) override {
    const std::size_t bytes_before = batch.storage.Bytes();
    for (std::size_t rows = 0; query_ && query_->Next(); ++rows) {
      batch.records.emplace_back(
          RowRecord{.schema = table_.get(), .after = ReadRow(*query_, batch.storage)});
      if (batch.storage.Bytes() - bytes_before + (rows * sizeof(Record)) >= kSnapshotBatchBytes) {
        return true;
      }
    }
    query_.reset();
    return false;
  }

 private:
  std::span<const Value> ReadRow(const Statement& query, Storage& storage) const {
    const std::span<Value> row = storage.AllocateArray<Value>(table_->columns.size());
    int place = 0;
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (!table_->columns[index].never_logged) {
        row[index] = CanonicalValue(query, place, forms_[place], storage);
        ++place;
      }
    }
    return row;
  }

  Database database_;
  std::shared_ptr<const TableSchema> table_;
  // One for each column of the query.
  std::vector<ValueForm> forms_;
  std::optional<Statement> query_;
};

}  // namespace

std::unique_ptr<SnapshotReader> MakeSnapshotReader(Database database) {
  return std::make_unique<SqliteSnapshotReader>(std::move(database));
}

}  // namespace trailgate::sqlite
