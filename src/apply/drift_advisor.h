#pragma once

#include "db/capture_setup.h"
#include "db/table_load.h"
#include "model/table_definition.h"

namespace trailgate {

struct DdlSource;

// Whether a Replicat writes to the database in which a schema change was made.
enum class WritesToSource : std::uint8_t {
  kNo,
  // To that one since a restart, or to a copy of its disk.
  kLikely,
  kYes,
};

// Asks the databases what no trail says about a changed table. Each call connects anew.
class DriftAdvisor {
 public:
  virtual ~DriftAdvisor() = default;

  // If not, it can neither be asked nor loaded from.
  [[nodiscard]] virtual bool KnowsSource() = 0;

  // Whether its Extract is known to.
  [[nodiscard]] virtual bool CapturesDdl() = 0;

  // These two take a table's name as the trail has it, and throw if the source cannot be reached.
  [[nodiscard]] virtual OldRows AskSource(const NewColumn& column) = 0;
  [[nodiscard]] virtual Dialect DialectOf(const TableName& table) = 0;

  [[nodiscard]] virtual OldRows AskTarget(const NewColumn& column) = 0;

  // False if that is not known.
  [[nodiscard]] virtual bool CrossesEngines(const TablePair& /*pair*/) { return false; }

  [[nodiscard]] virtual WritesToSource CompareTargetWith(const DdlSource& /*source*/) {
    return WritesToSource::kNo;
  }
};

}  // namespace trailgate
