#pragma once

#include <optional>
#include <string>

#include "connectors/postgres/snapshot/copy_out.h"
#include "connectors/postgres/snapshot/right_of_way.h"
#include "connectors/postgres/snapshot/table_storage.h"
#include "db/snapshot.h"

namespace trailgate::postgres {

// A session that has imported a snapshot. Each piece of work ends by rolling back to a savepoint,
// which releases its locks and settings.
class PostgresSnapshotReader : public SnapshotReader {
 public:
  // `way` must outlive it.
  PostgresSnapshotReader(DatabaseAddress address, std::string snapshot_name, RightOfWay& way);

  Size Estimate(const TableName& table) override;
  std::vector<std::string> Split(const TableName& table, std::size_t count) override;
  void Start(const TableRead& read) override;
  bool Read(RecordBatch& batch) override;
  std::string RawFormat(const TableSchema& table) override;
  void ReadRaw(const TableRead& read, const RawSink& take) override;
  std::string ChecksumMethod() override;
  std::vector<BucketSum> Checksums(const TableSchema& table, const Buckets& buckets) override;

 private:
  void Import();
  // Gives up any read under way.
  Connection& Idle();
  void Release();
  [[nodiscard]] TableStorage Look(const TableName& table);
  void StartCopy(const TableRead& read, bool binary);
  // Empty at the end.
  [[nodiscard]] CopyOut::Row NextRow();

  DatabaseAddress address_;
  std::string snapshot_name_;
  RightOfWay& way_;
  std::unique_ptr<Connection> connection_;
  // The process id of that.
  int session_ = 0;
  TableRead read_;
  std::optional<CopyOut> copy_;
};

// Begins a transaction that sees what the snapshot of that name does.
[[nodiscard]] std::string ImportSnapshotSql(std::string_view name);

}  // namespace trailgate::postgres
