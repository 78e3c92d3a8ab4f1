#pragma once

#include <memory>

#include "apply/step_builder.h"

namespace trailgate {

// Holds back one table's changes, so that they can be written as sets. A change that cannot be
// held goes straight into the plan, after those that it depends on.
class TableBuffer {
 public:
  virtual ~TableBuffer() = default;

  // The row's text must stay alive in the plan's storage.
  virtual void Add(const MappedRow& row, WritePlan& plan) = 0;

  // Moves all that is held into the plan. A caller makes no further call.
  virtual void Flush(WritePlan& plan) = 0;
};

// Holds runs of inserts, and keeps every change in order.
[[nodiscard]] std::unique_ptr<TableBuffer> MakeInsertBuffer(const RowLayout& layout,
                                                            StepBuilder& steps);

// Folds each row's changes into its net effect. The layout's key must be unique and exact.
[[nodiscard]] std::unique_ptr<TableBuffer> MakeFoldingBuffer(const RowLayout& layout,
                                                             StepBuilder& steps);

// The same for a layout that matches whole rows.
[[nodiscard]] std::unique_ptr<TableBuffer> MakeKeylessBuffer(const RowLayout& layout,
                                                             StepBuilder& steps);

}  // namespace trailgate
