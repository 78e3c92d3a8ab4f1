#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "db/bad_values.h"
#include "model/schema.h"

namespace trailgate::sql {

// One pass of a source's own over a table, which counts its bad values.
struct BadValueScan {
  // An SQL test for such a value in that column.
  std::function<std::string(const std::string& column, BadValues::Kind kind)> test;
  // Gives the values of these aggregates over the table.
  std::function<std::vector<std::int64_t>(const std::string& aggregates, const TableName& table)>
      query;

  [[nodiscard]] std::vector<BadValues> Run(const std::vector<TableSchema>& tables) const;
};

}  // namespace trailgate::sql
