#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/sqlite/capture/source_table.h"
#include "model/record.h"

namespace trailgate::sqlite {

// The parts of a table's triggers that deal with rivals; trigger_sql.h says what those are.
class RivalSql {
 public:
  // `table` must outlive it.
  RivalSql(const SourceTable& table, std::int64_t shape);

  // For each unique key, the condition that finds NEW's rival.
  [[nodiscard]] std::vector<std::string> Searches() const;

  // A condition that holds if an update can have a rival. Empty if any update can.
  [[nodiscard]] std::string UpdateMayCollide() const;

  // The condition that trailgate_row is the row whose columns follow `prefix`.
  [[nodiscard]] std::string IsRow(std::string_view prefix) const;

  // Statements, each with its semicolon.
  [[nodiscard]] std::string Note(Operation operation) const;
  [[nodiscard]] std::string LogReplaced(Operation operation) const;
  [[nodiscard]] std::string FollowUpdate() const;
  // For a row that is about to go or move, which a cascade in between would take for replaced.
  [[nodiscard]] std::string Forget(const std::string& condition = "1") const;

 private:
  // Part of what tells the table's rows apart: the rowid, or a column of the primary key.
  struct Locator {
    std::string in_table;
    std::string in_rival;
    std::string collation;
  };

  // A row of the table, or a rival, as SQL refers to it.
  struct Side {
    std::string_view prefix;
    std::string Locator::*name = &Locator::in_table;
  };

  [[nodiscard]] std::string ClearAway() const;
  [[nodiscard]] std::string Same(Side left, Side right) const;
  [[nodiscard]] std::string NewValue(std::size_t column) const;
  [[nodiscard]] std::string NewTerm(const SourceIndex::Term& term) const;
  [[nodiscard]] std::string NewIsIn(const SourceIndex& index) const;
  [[nodiscard]] bool IsComputed(const SourceIndex::Term& term) const;

  const SourceTable& table_;
  std::int64_t shape_;
  std::vector<Locator> locators_;
};

}  // namespace trailgate::sqlite
