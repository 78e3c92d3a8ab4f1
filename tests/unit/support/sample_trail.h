#pragma once

#include <array>
#include <memory>
#include <string>

#include "model/ddl.h"
#include "trail/file_trail.h"

namespace trailgate {

// Writes dirdat/aa, whose rows have the columns id, which is the key, and note.
class SampleTrail {
 public:
  // The transaction with CSN n commits n minutes after this, which is 2025-03-04 09:00 UTC.
  static constexpr Timestamp kStart{std::chrono::seconds(1'741'078'800)};

  explicit SampleTrail(std::uint64_t file_bytes = UINT64_MAX)
      : writer_(OpenFileTrailWriter({"dirdat/aa", "writer", {}, file_bytes})) {
    writer_->Recover();
  }

  // Inserts the ids 1 to `rows`, and returns where the transaction starts.
  TrailPosition Insert(Csn csn, const std::string& table, int rows = 1,
                       const std::string& note = "note") {
    const TrailPosition start = writer_->Position();
    const auto schema = std::make_shared<TableSchema>();
    schema->table.name = {"shop", table};
    schema->columns = {{.name = "id", .in_key = true}, {.name = "note"}};
    writer_->Append(BeginRecord{csn, kStart + std::chrono::minutes(csn), csn + 100});
    for (int row = 1; row <= rows; ++row) {
      const std::string id = std::to_string(row);
      const std::array<Value, 2> values = {Value(id), Value(note)};
      writer_->Append(RowRecord{.schema = schema.get(), .after = values});
    }
    writer_->Append(CommitRecord{.csn = csn});
    writer_->Sync();
    return start;
  }

  void Alter(Csn csn, const Ddl& ddl) {
    writer_->Append(BeginRecord{csn, kStart + std::chrono::minutes(csn), csn + 100});
    writer_->Append(DdlRecord{&ddl});
    writer_->Append(CommitRecord{.csn = csn});
    writer_->Sync();
  }

 private:
  std::unique_ptr<TrailWriter> writer_;
};

}  // namespace trailgate
