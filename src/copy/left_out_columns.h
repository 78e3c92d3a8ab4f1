#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "db/capture_setup.h"
#include "model/schema.h"
#include "params/settings.h"

namespace trailgate {

// Keeps the values of a column in an Extract's COLSEXCEPT from passing under another name, where no
// DDL tells of the rename. A name that is gone is an error anyway; this is for one that another
// column has taken.
class LeftOutColumns {
 public:
  // `settings` must outlive it.
  explicit LeftOutColumns(const GroupSettings& settings);

  // Throws if a column that was left out would now pass.
  void Check(const TableSchema& table) const;

  // Later descriptions are compared with this one.
  void Note(const TableSchema& table);
  void NoteIfUnknown(const TableSchema& table);

  // Only for the Extract itself.
  void Save();

  // When the Extract is added, since a column may be renamed before its first start.
  void SavePresentTables(CaptureSetup& source);

 private:
  [[nodiscard]] std::vector<const TableRule*> RulesFor(const TableSchema& table) const;

  const GroupSettings& settings_;
  bool is_watching_;
  // By name and strand.
  std::map<std::pair<TableName, std::string>, std::shared_ptr<const TableSchema>> tables_;
  bool is_unsaved_ = false;
};

}  // namespace trailgate
