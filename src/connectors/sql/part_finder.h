#pragma once

#include <span>
#include <string>

#include "connectors/sql/dialect.h"
#include "connectors/sql/present_table.h"
#include "model/ddl.h"

namespace trailgate::sql {

// Finds what a TableMaker or a schema change made for an index or constraint of the source, whose
// name a change gives. Null if the copy never got it.
class PartFinder {
 public:
  PartFinder(const PresentTable& table, const TableName& source, Dialect from, Dialect to)
      : table_(table), source_(source.name), from_(from), to_(to) {}

  [[nodiscard]] const PresentTable::Part* FindPart(const SchemaChange& change) const;
  [[nodiscard]] const PresentTable::Link* FindLink(const SchemaChange& change) const;

  // Whether the table has the very index that `change` adds.
  [[nodiscard]] bool IsMadeBy(const PresentTable::Part& part, const SchemaChange& change) const;

 private:
  // In rising order of trust.
  enum class Likeness : std::uint8_t { kNone, kEarlierTable, kUnnamed, kOtherSpelling, kUsual };

  [[nodiscard]] Likeness Compare(const std::string& name, std::span<const std::string> columns,
                                 const SchemaChange& change) const;
  [[nodiscard]] bool IsCalled(const std::string& name, const std::string& wanted) const;

  template <typename Item, typename Test>
  [[nodiscard]] const Item* Best(const std::vector<Item>& items, const SchemaChange& change,
                                 const Test& counts) const;

  const PresentTable& table_;
  std::string source_;
  Dialect from_;
  Dialect to_;
};

[[nodiscard]] bool AreSameColumns(std::span<const std::string> left,
                                  std::span<const std::string> right);

}  // namespace trailgate::sql
