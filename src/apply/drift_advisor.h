#pragma once

#include "db/capture_setup.h"
#include "model/table_definition.h"

namespace trailgate {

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
};

}  // namespace trailgate
