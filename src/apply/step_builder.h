#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "db/write_plan.h"
#include "mapping/mapped_row.h"

namespace trailgate {

// Turns the rows of one layout into the steps of a plan.
class StepBuilder {
 public:
  struct Shape {
    std::shared_ptr<const WriteShape> written;
    // Indexes into the layout's columns, for `written->assign`.
    std::vector<std::size_t> assigned;
  };

  explicit StepBuilder(const RowLayout& layout);

  // Rows share a shape if they have the same operation and the same columns to write.
  [[nodiscard]] const Shape& ShapeOf(const MappedRow& row);

  [[nodiscard]] std::size_t ShapeCount() const { return shapes_.size(); }

  static void StartStep(const Shape& shape, WritePlan& plan);

  // Adds a row of that shape to the plan's last step.
  void AddRow(const Shape& shape, const MappedRow& row, WritePlan& plan) const;

  // Adds a step for the row. An insert joins the last step, if allowed and of the same shape.
  void AddInOrder(const MappedRow& row, bool join_inserts, WritePlan& plan);

 private:
  enum class Role : std::uint8_t { kPlain, kKey, kGenerated };

  const RowLayout& layout_;
  std::vector<Role> roles_;
  // The operation, then whether each column is written.
  std::string signature_;
  std::string last_signature_;
  const Shape* last_shape_ = nullptr;
  std::unordered_map<std::string, Shape> shapes_;
};

}  // namespace trailgate
