#pragma once

#include <absl/container/flat_hash_map.h>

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
  explicit StepBuilder(const RowLayout& layout);

  // Adds a step for the row. An insert joins the last step, if allowed and of the same shape.
  void AddInOrder(const MappedRow& row, bool join_inserts, WritePlan& plan);

  class Sets;

  [[nodiscard]] std::size_t ShapeCount() const { return shapes_.size(); }

 private:
  enum class Role : std::uint8_t { kPlain, kGenerated };

  // Neighbours among the layout's columns.
  struct Run {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  // Rows share a shape if they have the same operation and the same columns to write.
  struct Shape {
    std::shared_ptr<const WriteShape> written;
    // The layout's columns for `written->assign` and `written->expect`.
    std::vector<Run> assigned;
    std::vector<std::size_t> expected;
  };

  [[nodiscard]] const Shape& ShapeOf(const MappedRow& row);
  [[nodiscard]] Shape MakeShape(const MappedRow& row) const;
  static void StartStep(const Shape& shape, WritePlan& plan);
  void AddRow(const Shape& shape, const MappedRow& row, WritePlan& plan) const;

  const RowLayout& layout_;
  std::vector<Role> roles_;
  // The operation and its `if_missing`, then whether each column is written, and expected.
  std::string signature_;
  std::string last_signature_;
  const Shape* last_shape_ = nullptr;
  std::unordered_map<std::string, Shape> shapes_;
};

// Adds a step for each shape among rows that may be written in any order. Nothing else may be added
// to the plan, and the rows' images must last, until Finish().
class StepBuilder::Sets {
 public:
  Sets(StepBuilder& steps, WritePlan& plan) : steps_(steps), plan_(plan) {}

  void Add(const MappedRow& row);
  void Finish();

 private:
  StepBuilder& steps_;
  WritePlan& plan_;
  // Most sets have one shape, so the rows of the first go straight into the plan.
  const Shape* first_ = nullptr;
  std::vector<const Shape*> others_;
  absl::flat_hash_map<const Shape*, std::vector<MappedRow>> waiting_;
};

}  // namespace trailgate
