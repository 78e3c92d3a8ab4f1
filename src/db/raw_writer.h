#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "db/catalog.h"
#include "model/schema.h"

namespace trailgate {

// Fills tables with what SnapshotReader::ReadRaw() gives, unread. Triggers stay off, as in a
// Target. Used by one thread at a time. After a failure, open a new one.
class RawWriter {
 public:
  virtual ~RawWriter() = default;

  // Whether those bytes give these columns the same values as a Target's writes would. The source's
  // columns are `source`, and `columns` has the index in `table` of each that is logged.
  [[nodiscard]] virtual bool Takes(const std::string& format, const TableSchema& source,
                                   const TargetTable& table,
                                   std::span<const std::size_t> columns) = 0;

  // As in Target. Call it before Begin().
  virtual void Mark(const std::string& /*mark*/) {}

  // `alone`: the table is empty, and nothing else writes to it, which may allow a faster way.
  virtual void Begin(const std::string& format, const TargetTable& table,
                     std::span<const std::size_t> columns, bool alone) = 0;

  // `bytes` are whole runs, as a RawSink gets them; those of several reads may follow each other.
  // These two throw kRowRefused if the table does not take a row.
  virtual void Write(std::string_view bytes) = 0;

  // It is durable only once a Target has committed after it.
  virtual void Commit() = 0;
};

}  // namespace trailgate
