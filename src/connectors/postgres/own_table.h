#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/connection.h"

namespace trailgate::postgres {

// A table of Trailgate's beside a checkpoint table. It is never captured.
class OwnTable {
 public:
  // Which holders of rights on the checkpoint table get the same on this one.
  enum class Sharing : std::uint8_t { kWithAll, kWithWriters };

  // It is known by having all the columns of `marks`, a list of literals in parentheses.
  // `purpose` is for messages, such as "the record of loads".
  OwnTable(Connection& connection, TableName name, std::string_view marks, std::string_view purpose)
      : connection_(connection), name_(std::move(name)), marks_(marks), purpose_(purpose) {}

  [[nodiscard]] const TableName& Name() const { return name_; }
  [[nodiscard]] std::string Sql() const { return Identifier(name_); }

  // Empty if there is no table of this name.
  [[nodiscard]] std::optional<bool> IsOurs() const;

  // Within the open transaction, unless it exists. Returns false if the name is another table's.
  [[nodiscard]] bool Create(std::string_view body, const TableName& checkpoint_table,
                            Sharing sharing) const;

  void DropIfEmpty() const;

  // Throws a failure, with the grant that it may lack.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Result Run(const std::string& sql, const std::vector<std::string>& parameters = {}) const;

 private:
  Connection& connection_;
  TableName name_;
  std::string_view marks_;
  std::string_view purpose_;
};

}  // namespace trailgate::postgres
