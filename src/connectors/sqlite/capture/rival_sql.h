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

  // A condition that holds if an update can have a rival. Empty if any update can.
  [[nodiscard]] std::string UpdateMayCollide() const;

  // The condition that trailgate_row is the row whose columns follow `prefix`.
  [[nodiscard]] std::string IsRow(std::string_view prefix) const;

  // Statements, each with its semicolon.
  [[nodiscard]] std::string Note(Operation operation, bool upserts_back) const;
  [[nodiscard]] std::string LogReplaced(Operation operation) const;
  [[nodiscard]] std::string FollowUpdate() const;
  [[nodiscard]] std::string ClearAwayTwins() const;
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

  [[nodiscard]] std::string PinNextVictims() const;
  [[nodiscard]] std::string ClearAway() const;
  [[nodiscard]] std::string HasRow(Side rival) const;
  [[nodiscard]] std::string Same(Side left, Side right) const;

  const SourceTable& table_;
  std::int64_t shape_;
  std::vector<Locator> locators_;
};

}  // namespace trailgate::sqlite
