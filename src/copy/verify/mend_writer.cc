#include "copy/verify/mend_writer.h"

#include <algorithm>
#include <numeric>

#include "base/stop.h"

namespace trailgate::verify {
namespace {

constexpr std::size_t kBytesInSet = std::size_t{4} << 20U;

RowLayout LayoutByKey(const Subject& subject, Mend mend) {
  RowLayout layout{.table = subject.table, .columns = subject.WrittenColumns(), .key = subject.key};
  if (mend == Mend::kInsert) {
    layout.computed = subject.computed;
  }
  layout.key_kind = subject.key_kind == Subject::KeyKind::kUnique ? RowLayout::KeyKind::kUnique
                                                                  : RowLayout::KeyKind::kNone;
  return layout;
}

// Finds one of several rows that share a key which the target does not enforce.
RowLayout LayoutByValues(const Subject& subject, Mend mend) {
  RowLayout layout = LayoutByKey(subject, mend);
  layout.key.resize(subject.compared);
  std::iota(layout.key.begin(), layout.key.end(), 0);
  layout.key_kind = RowLayout::KeyKind::kWholeRow;
  return layout;
}

}  // namespace

MendWriter::MendWriter(const Subject& subject, Mend mend, Target& target, OnRefusal on_refusal)
    : mend_(mend),
      target_(target),
      on_refusal_(std::move(on_refusal)),
      by_key_(LayoutByKey(subject, mend)),
      by_values_(LayoutByValues(subject, mend)),
      key_steps_(by_key_),
      value_steps_(by_values_) {}

void MendWriter::Add(Row values) {
  bytes_ += rows_.emplace_back(values).Bytes();
  if (bytes_ >= kBytesInSet) {
    Flush();
  }
}

void MendWriter::Flush() {
  std::vector<std::span<const KeptRow>> sets = {rows_};
  while (!sets.empty() && !rows_.empty()) {
    ThrowIfStopRequested();
    const std::span<const KeptRow> set = sets.back();
    sets.pop_back();
    const std::optional<Refusal> refusal = TryRows(set);
    if (refusal && set.size() == 1) {
      on_refusal_(set.front().Values(), *refusal);
    } else if (refusal) {
      sets.push_back(set.subspan(set.size() / 2));
      sets.push_back(set.first(set.size() / 2));
    }
  }
  rows_.clear();
  bytes_ = 0;
}

MappedRow MendWriter::ToMapped(Row values) const {
  if (mend_ == Mend::kInsert || mend_ == Mend::kPutBack) {
    return {.layout = &by_key_, .after = values};
  }
  const std::size_t width = by_key_.columns.size();
  MappedRow row{&by_key_, mend_ == Mend::kDelete ? Operation::kDelete : Operation::kUpdate,
                values.first(width), values.subspan(width)};
  if (by_key_.key_kind != RowLayout::KeyKind::kUnique || !HasWholeKey(row)) {
    row.layout = &by_values_;
  }
  return row;
}

std::optional<Refusal> MendWriter::TryRows(std::span<const KeptRow> rows) {
  WritePlan plan;
  for (const bool by_key : {true, false}) {
    StepBuilder::Sets sets(by_key ? key_steps_ : value_steps_, plan);
    for (const KeptRow& kept : rows) {
      if (const MappedRow row = ToMapped(kept.Values()); (row.layout == &by_key_) == by_key) {
        sets.Add(row);
      }
    }
    sets.Finish();
  }
  return target_.TryWrite(plan);
}

}  // namespace trailgate::verify
