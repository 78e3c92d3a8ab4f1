#pragma once

#include <map>
#include <memory>

#include "db/catalog.h"
#include "model/ddl.h"

namespace trailgate {

// A target's tables as they would be after schema changes that have not been made.
class ImaginedTables : public Catalog {
 public:
  // `real` must outlive it.
  explicit ImaginedTables(Catalog& real) : real_(real) {}

  std::vector<ListedTable> ListTables() override;
  TableName NameToMake(const TablePattern& name) override { return real_.NameToMake(name); }
  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override;

  // `ddl` has the target's names.
  void Imagine(const Ddl& ddl);

  // If so, its description is not one that the real target could write by.
  [[nodiscard]] bool IsImagined(const TableName& name) const { return open_.contains(name); }

  void Commit() { committed_ = open_; }
  void Rollback() { open_ = committed_; }

 private:
  // Null for one that is gone.
  using Tables = std::map<TableName, std::shared_ptr<const TargetTable>>;

  // Empty if there is no such table.
  [[nodiscard]] TargetTable Copy(const TableName& name);

  Catalog& real_;
  Tables open_;
  Tables committed_;
};

}  // namespace trailgate
