#include "apply/step_builder.h"

#include <algorithm>
#include <span>

namespace trailgate {

// What a signature says of a column.
constexpr char kIsWritten = 1;
constexpr char kIsExpected = 2;
namespace {

std::vector<std::size_t> IdentityOf(const RowLayout& layout) {
  std::vector<std::size_t> columns;
  if (layout.key_kind == RowLayout::KeyKind::kUnique && layout.key_keeps_spelling) {
    columns.reserve(layout.key.size());
    for (const std::size_t index : layout.key) {
      columns.push_back(layout.columns[index].index);
    }
  }
  return columns;
}

}  // namespace

StepBuilder::StepBuilder(const RowLayout& layout)
    : layout_(layout), roles_(layout.columns.size()), signature_(layout.columns.size() + 1, 0) {
  for (std::size_t index = 0; index < roles_.size(); ++index) {
    if (layout.ColumnAt(index).generated) {
      roles_[index] = Role::kGenerated;
    }
  }
}

const StepBuilder::Shape& StepBuilder::ShapeOf(const MappedRow& row) {
  signature_[0] =
      static_cast<char>((4 * static_cast<int>(row.operation)) + static_cast<int>(row.if_missing));
  if (row.operation == Operation::kDelete) {
    std::fill(signature_.begin() + 1, signature_.end(), '\0');
  } else {
    std::ranges::transform(roles_, row.after, signature_.begin() + 1, [](Role role, Value value) {
      return role == Role::kGenerated || value.IsAbsent() ? '\0' : kIsWritten;
    });
  }
  if (row.operation == Operation::kUpdate && layout_.key_kind != RowLayout::KeyKind::kWholeRow) {
    for (const std::size_t index : layout_.key) {
      if (row.before.data() == row.after.data() || row.after[index] == row.before[index]) {
        signature_[index + 1] = '\0';
      }
    }
  }
  for (std::size_t index = 0; index < row.expected.size(); ++index) {
    if (!row.expected[index].IsAbsent()) {
      signature_[index + 1] = static_cast<char>(signature_[index + 1] | kIsExpected);
    }
  }
  if (last_shape_ != nullptr && signature_ == last_signature_) {
    return *last_shape_;
  }

  const auto [entry, is_new] = shapes_.try_emplace(signature_);
  Shape& shape = entry->second;
  if (is_new) {
    shape = MakeShape(row);
  }
  last_signature_ = signature_;
  last_shape_ = &shape;
  return shape;
}

// From `signature_`.
StepBuilder::Shape StepBuilder::MakeShape(const MappedRow& row) const {
  Shape shape;
  WriteShape written{.table = layout_.table, .operation = row.operation};
  written.exact_key = layout_.key_kind == RowLayout::KeyKind::kUnique && layout_.key_is_exact;
  written.if_missing = row.if_missing;
  written.identity = IdentityOf(layout_);
  written.spread_by = layout_.spread_by;
  if (row.operation != Operation::kDelete) {
    written.computed = layout_.computed;
  }
  if (row.operation != Operation::kInsert) {
    written.match_whole_row = layout_.key_kind == RowLayout::KeyKind::kWholeRow;
    for (const std::size_t index : layout_.key) {
      written.match.push_back(layout_.columns[index]);
    }
  }
  for (std::size_t index = 0; index < roles_.size(); ++index) {
    if ((signature_[index + 1] & kIsExpected) != 0) {
      written.expect.push_back(layout_.columns[index]);
      shape.expected.push_back(index);
    }
    if ((signature_[index + 1] & kIsWritten) != 0) {
      written.assign.push_back(layout_.columns[index]);
      if (shape.assigned.empty() ||
          shape.assigned.back().first + shape.assigned.back().count != index) {
        shape.assigned.push_back({.first = index});
      }
      ++shape.assigned.back().count;
    } else if (row.operation == Operation::kUpdate && roles_[index] != Role::kGenerated) {
      written.unchanged.push_back(layout_.columns[index].index);
    }
  }
  shape.written = std::make_shared<const WriteShape>(std::move(written));
  return shape;
}

void StepBuilder::StartStep(const Shape& shape, WritePlan& plan) {
  plan.steps.emplace_back(RowStep{.shape = shape.written, .first_value = plan.values.size()});
}

void StepBuilder::AddRow(const Shape& shape, const MappedRow& row, WritePlan& plan) const {
  if (row.operation != Operation::kInsert) {
    for (const std::size_t index : layout_.key) {
      plan.values.push_back(row.before[index]);
    }
  }
  for (const Run& run : shape.assigned) {
    const std::span<const Value> values = row.after.subspan(run.first, run.count);
    plan.values.insert(plan.values.end(), values.begin(), values.end());
  }
  for (const std::size_t index : shape.expected) {
    plan.values.push_back(row.expected[index]);
  }
  if (row.origin != 0) {
    plan.origins.push_back(row.origin);
  }
  ++std::get<RowStep>(plan.steps.back()).row_count;
}

void StepBuilder::AddInOrder(const MappedRow& row, bool join_inserts, WritePlan& plan) {
  const Shape& shape = ShapeOf(row);
  const RowStep* const last =
      plan.steps.empty() ? nullptr : std::get_if<RowStep>(&plan.steps.back());
  if (!join_inserts || row.operation != Operation::kInsert || last == nullptr ||
      last->shape != shape.written) {
    StartStep(shape, plan);
  }
  AddRow(shape, row, plan);
}

void StepBuilder::Sets::Add(const MappedRow& row) {
  const Shape& shape = steps_.ShapeOf(row);
  if (first_ == nullptr) {
    first_ = &shape;
    StartStep(shape, plan_);
  }
  if (&shape == first_) {
    steps_.AddRow(shape, row, plan_);
    return;
  }
  std::vector<MappedRow>& alike = waiting_[&shape];
  if (alike.empty()) {
    others_.push_back(&shape);
  }
  alike.push_back(row);
}

void StepBuilder::Sets::Finish() {
  for (const Shape* const shape : others_) {
    StartStep(*shape, plan_);
    for (const MappedRow& row : waiting_[shape]) {
      steps_.AddRow(*shape, row, plan_);
    }
  }
}

}  // namespace trailgate
