#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/record.h"
#include "trail/file_trail.h"
#include "trail/record_format.h"
#include "trail/schema_format.h"

namespace trailgate::trail {

// What one reader's files have in common.
struct ReadContext {
  KeyLookup keys;
  LeaveEncoded leave_encoded;
  SchemaPool schemas;
};

// Decodes the records of one file. Throws kDamaged and kNotSupported, without their place.
class RecordDecoder {
 public:
  explicit RecordDecoder(ReadContext& context) : context_(context) {}

  // Takes in the body of a schema record, which it may have seen before.
  void Learn(std::string_view body);

  // Adds the record that ends at `end` to `batch`, as views into the frame's body.
  void Decode(const Frame& frame, const TrailPosition& end, RecordBatch& batch);

 private:
  struct Table {
    const TableSchema* schema = nullptr;
    bool stays_encoded = false;
  };

  [[nodiscard]] const Table& ReadSchemaId(ByteReader& in) const;
  void AddRow(ByteReader& in, RecordBatch& batch) const;
  [[nodiscard]] TruncateRecord ReadTruncate(ByteReader& in, Storage& storage) const;

  ReadContext& context_;
  // By id.
  std::vector<Table> schemas_;
};

}  // namespace trailgate::trail
