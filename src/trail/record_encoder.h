#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "model/record.h"
#include "trail/block_writer.h"

namespace trailgate::trail {

// Encodes the records of one file, and describes each table before its first use there.
class RecordEncoder {
 public:
  explicit RecordEncoder(BlockWriter& blocks) : blocks_(blocks) {}

  void Add(const BeginRecord& begin);
  void Add(const RowRecord& row);
  void Add(const TruncateRecord& truncate);
  void Add(const DdlRecord& change);
  void Add(const CommitRecord& commit);
  void Add(const HeartbeatRecord& heartbeat);

 private:
  void Put(RecordType type, const auto& put_body);
  [[nodiscard]] std::uint64_t SchemaId(const TableSchema* schema);

  BlockWriter& blocks_;
  // By id. Holding them keeps their addresses from being reused.
  std::vector<std::shared_ptr<const TableSchema>> schemas_;
  absl::flat_hash_map<const TableSchema*, std::uint64_t> schema_ids_;
};

}  // namespace trailgate::trail
