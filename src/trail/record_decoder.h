#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/record.h"
#include "trail/record_format.h"
#include "trail/schema_format.h"

namespace trailgate::trail {

// Where the source's log stands after a commit or heartbeat.
[[nodiscard]] SourcePosition PositionAfter(const Frame& boundary);

// Decodes the records of one file. Throws kDamaged and kNotSupported, without their place.
class RecordDecoder {
 public:
  explicit RecordDecoder(SchemaPool& pool) : pool_(pool) {}

  // Takes in the body of a schema record, which it may have seen before.
  void Learn(std::string_view body);

  // Adds the record that ends at `end` to `batch`, as views into the frame's body.
  void Decode(const Frame& frame, const TrailPosition& end, RecordBatch& batch);

 private:
  [[nodiscard]] const TableSchema* ReadSchemaId(ByteReader& in) const;
  [[nodiscard]] RowRecord ReadRow(ByteReader& in, Storage& storage) const;
  [[nodiscard]] TruncateRecord ReadTruncate(ByteReader& in, Storage& storage) const;

  SchemaPool& pool_;
  // By id.
  std::vector<const TableSchema*> schemas_;
};

}  // namespace trailgate::trail
