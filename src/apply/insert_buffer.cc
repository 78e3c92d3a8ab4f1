#include <vector>

#include "apply/table_buffer.h"

namespace trailgate {
namespace {

class InsertBuffer : public TableBuffer {
 public:
  InsertBuffer(const RowLayout& layout, StepBuilder& steps) : layout_(layout), steps_(steps) {}

  void Add(const MappedRow& row, WritePlan& plan) override {
    if (row.operation == Operation::kInsert) {
      values_.insert(values_.end(), row.after.begin(), row.after.end());
      origins_.push_back(row.origin);
      return;
    }
    Flush(plan);
    steps_.AddInOrder(row, false, plan);
  }

  void Flush(WritePlan& plan) override {
    const std::size_t width = layout_.columns.size();
    for (std::size_t row = 0; row < origins_.size(); ++row) {
      const std::span<const Value> image = std::span(values_).subspan(row * width, width);
      steps_.AddInOrder({.layout = &layout_, .after = image, .origin = origins_[row]}, true, plan);
    }
    values_.clear();
    origins_.clear();
  }

 private:
  const RowLayout& layout_;
  StepBuilder& steps_;
  std::vector<Value> values_;
  std::vector<std::uint32_t> origins_;
};

}  // namespace

std::unique_ptr<TableBuffer> MakeInsertBuffer(const RowLayout& layout, StepBuilder& steps) {
  return std::make_unique<InsertBuffer>(layout, steps);
}

}  // namespace trailgate
