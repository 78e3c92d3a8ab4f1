#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "connectors/sqlite/database.h"
#include "connectors/sqlite/tables.h"
#include "db/write_plan.h"

namespace trailgate::sqlite {

// The prepared statement for one shape. What cannot be written exactly is thrown as kRowRefused.
class RowStatement {
 public:
  RowStatement(const Database& database, std::shared_ptr<const WriteShape> shape);

  // `row` is as WritePlan::Row() gives it. Returns the rows touched.
  [[nodiscard]] std::int64_t Run(std::span<const Value> row);

 private:
  [[nodiscard]] SqlValue Convert(const WrittenColumn& column, const Value& value) const;

  std::shared_ptr<const WriteShape> shape_;
  const SqliteTable& table_;
  Statement statement_;
  std::vector<SqlValue> values_;
};

}  // namespace trailgate::sqlite
