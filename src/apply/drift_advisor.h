#pragma once

#include "db/capture_setup.h"
#include "db/catalog.h"
#include "db/table_load.h"
#include "db/written_by.h"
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

// Whether a target has the old rows of its source as a change has left them.
struct RowQuestion {
  const TableSchema& source;
  const TargetTable& target;
  // Those to compare, each with the index of its partner. With none, the source is not read.
  std::vector<std::pair<Column, std::size_t>> columns;
  // Rows that were written later are still to come in the trail. Blank for all rows.
  WrittenBy writer;
  // The change has brought rows, so an empty target is no answer.
  bool needs_rows = false;
  bool may_lack_rows = false;
  bool may_have_others = true;
  // For a target of messages, which cannot be read: some have been about this table.
  bool has_published = false;
};

enum class RowEvidence : std::uint8_t {
  kUnknown,
  kDifferent,
  // The table is too large to look for each row, and those that were looked for are equal.
  kEqualInPart,
  kEqual,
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

  // These three may read all rows, and see only those that are committed.
  [[nodiscard]] virtual RowEvidence CompareRows(const RowQuestion& question) = 0;
  [[nodiscard]] virtual OldRows ReadTarget(const TableName& table, const TargetColumn& column) = 0;
  // Whether a value of the target's column may be that label, or contain it.
  [[nodiscard]] virtual bool TargetMayHold(const TableName& table, const TargetColumn& column,
                                           std::string_view label) = 0;
  // The same for a column of the source, by its names in the trail.
  [[nodiscard]] virtual bool SourceMayHold(const TableName& /*table*/, const Column& /*column*/,
                                           std::string_view /*label*/) {
    return true;
  }

  // False if that is not known.
  [[nodiscard]] virtual bool CrossesEngines(const TablePair& /*pair*/) { return false; }

  [[nodiscard]] virtual WritesToSource CompareTargetWith(const DdlSource& /*source*/) {
    return WritesToSource::kNo;
  }
};

}  // namespace trailgate
