#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "copy/feed.h"
#include "db/capture_setup.h"
#include "db/catalog.h"
#include "db/table_load.h"

namespace trailgate {

// One source table's way to one target table.
struct TableFlow {
  // As the source logs it.
  std::shared_ptr<const TableSchema> source;
  // As the Replicat's trail has it.
  std::shared_ptr<const TableSchema> captured;
  // The first MAP that takes it there, in the feed's settings.
  const TableRule* rule = nullptr;
  // The name that it has, or would be given.
  TableName target;
  bool target_exists = false;
  // No statement on the way leaves out or changes a row or a value.
  bool is_plain = false;
  // Each change becomes an insert.
  bool is_history = false;
  // Another source table or another Replicat feeds the same target.
  bool shares_target = false;

  [[nodiscard]] TablePair Pair() const { return {captured->table.name, target}; }
  // Its target is to hold the source's present rows and no others, so a load can refill it.
  [[nodiscard]] bool IsSoleMirror() const { return !shares_target && !is_history; }
};

// A table has changed since its flow was listed.
class TableAltered : public Error {
 public:
  explicit TableAltered(const TableName& table)
      : Error(ErrorCode::kInUse, ToString(table) + " was altered during its load",
              "give the command again") {}
};

// A digest of the table's columns, and of which table it is. Targets store it.
[[nodiscard]] std::uint64_t ShapeOf(const TableSchema& table);

// Throws TableAltered unless their sources are as they were.
void RequireUnaltered(const Feed& feed, std::span<const TableFlow* const> flows,
                      CaptureSetup& source);

// Of the source's tables of today, in order of name. Changes nothing.
[[nodiscard]] std::vector<TableFlow> ListFlows(const Feed& feed, CaptureSetup& source,
                                               Catalog& target);

// Takes that table and no other.
[[nodiscard]] TablePattern PatternOf(const TableName& table);

// Brings `target_exists` up to date.
void NoteWhichExist(std::vector<TableFlow>& flows, Catalog& target);

// The source's tables that are being logged, each with TableLogging::complete_after.
[[nodiscard]] std::map<TableName, Csn> CaptureStarts(CaptureSetup& source);

// Has the source log these by name, which also tells it that their earlier rows are seen to.
void EnableLoggingOf(std::span<const TableFlow> flows, CaptureSetup& source);

}  // namespace trailgate
