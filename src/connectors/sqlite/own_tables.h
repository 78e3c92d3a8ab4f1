#pragma once

#include <set>
#include <string>
#include <string_view>

#include "connectors/sqlite/database.h"
#include "model/table_name.h"

namespace trailgate::sqlite {

// A table of Trailgate's. It works within the open transaction, if any.
class OwnTable {
 public:
  // It is known by having all the columns of `marks`, a list of literals in parentheses.
  OwnTable(const Database& database, TableName name, std::string_view marks)
      : database_(database), name_(std::move(name)), marks_(marks) {}

  [[nodiscard]] const TableName& Name() const { return name_; }
  [[nodiscard]] std::string Sql() const { return QuotedName(name_.name); }

  // Not if another table has its name.
  [[nodiscard]] bool Exists() const;
  // Creates it unless it exists. Returns false if another table has its name.
  [[nodiscard]] bool Provide(std::string_view body) const;
  void DropIfEmpty() const;

 private:
  const Database& database_;
  TableName name_;
  std::string_view marks_;
};

// Whether it is one of the tables that Replicats keep beside a checkpoint table.
[[nodiscard]] bool IsOwnTable(const Database& database, const std::string& name);

// Those whose text names a column by which such a table, or a checkpoint table, is known. One scan
// finds them, which is far quicker than asking about each table of the file.
[[nodiscard]] std::set<std::string> TablesThatMayBeOwn(const Database& database);

}  // namespace trailgate::sqlite
