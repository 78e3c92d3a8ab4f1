#include "apply/sifter.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "apply/refused_write.h"

namespace trailgate {
namespace {

// A try costs about as much as writing this many rows.
constexpr double kRowsPerTry = 24;

const WriteShape* ShapeOfStep(const WriteStep& step) {
  const auto* const rows = std::get_if<RowStep>(&step);
  return rows == nullptr ? nullptr : rows->shape.get();
}

}  // namespace

// A plan's rows, numbered through all its steps. A truncate counts as one.
class Sifter::Rows {
 public:
  explicit Rows(const WritePlan& plan) : plan_(plan), merges_(plan.merges) {
    std::size_t origins = 0;
    for (const WriteStep& step : plan.steps) {
      const auto* const rows = std::get_if<RowStep>(&step);
      first_origins_.push_back(origins);
      starts_.push_back(starts_.back() + (rows == nullptr ? 1 : rows->row_count));
      origins += rows == nullptr ? 0 : rows->row_count;
    }
    std::ranges::sort(merges_);
  }

  [[nodiscard]] std::size_t Count() const { return starts_.back(); }
  [[nodiscard]] std::size_t StartOf(std::size_t step) const { return starts_[step]; }
  [[nodiscard]] const WriteShape* ShapeOf(std::size_t step) const {
    return ShapeOfStep(plan_.steps[step]);
  }

  [[nodiscard]] std::size_t StepOf(std::size_t row) const {
    return std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
  }

  // It does not own its text.
  [[nodiscard]] WritePlan Slice(std::size_t first, std::size_t end) const {
    WritePlan slice;
    for (std::size_t step = StepOf(first); starts_[step] < end; ++step) {
      slice.steps.push_back(plan_.steps[step]);
      if (auto* const rows = std::get_if<RowStep>(&slice.steps.back())) {
        const std::size_t from = std::max(first, starts_[step]);
        const std::size_t width = rows->shape->Width();
        rows->row_count = std::min(end, starts_[step + 1]) - from;
        const auto values = std::span(plan_.values)
                                .subspan(rows->first_value + ((from - starts_[step]) * width),
                                         rows->row_count * width);
        rows->first_value = slice.values.size();
        slice.values.insert(slice.values.end(), values.begin(), values.end());
      }
    }
    return slice;
  }

  [[nodiscard]] std::vector<std::uint32_t> OriginsOf(std::size_t row) const {
    const std::size_t step = StepOf(row);
    std::vector<std::uint32_t> origins = {
        plan_.origins.at(first_origins_[step] + row - starts_[step])};
    for (std::size_t index = 0; index < origins.size(); ++index) {
      for (const WritePlan::Merge& merge :
           std::ranges::equal_range(merges_, origins[index], {}, &WritePlan::Merge::later)) {
        origins.push_back(merge.earlier);
      }
    }
    std::ranges::sort(origins);
    return origins;
  }

 private:
  const WritePlan& plan_;
  std::vector<WritePlan::Merge> merges_;
  std::vector<std::size_t> starts_ = {0};
  std::vector<std::size_t> first_origins_;
};

void Sifter::Write(Target& target, const WritePlan& plan, const Fallback& fallback) {
  const Rows rows(plan);
  // Rows that were refused together.
  std::size_t suspect_first = 0;
  std::size_t suspect_end = 0;
  for (std::size_t at = 0; at < rows.Count();) {
    if (at == suspect_first && at + 1 == suspect_end) {
      ++rates_[rows.ShapeOf(rows.StepOf(at))].refusals;
      clean_rows_ = 0;
      fallback(rows.OriginsOf(at++));
      continue;
    }
    std::size_t end = suspect_first;
    if (at >= suspect_first) {
      end = at < suspect_end ? at + ((suspect_end - at) / 2) : EndOfStretch(rows, at);
    }
    const WritePlan slice = rows.Slice(at, end);
    const std::optional<Refusal> refusal = target.TryWrite(slice);
    if (!refusal) {
      NoteWritten(slice);
      clean_rows_ += static_cast<std::size_t>(kRowsPerTry);
      at = end;
      suspect_first = std::max(suspect_first, at);
      continue;
    }
    const std::size_t step = rows.StepOf(at) + refusal->step;
    if (rows.ShapeOf(step) == nullptr) {
      throw RefusedWrite(slice, *refusal);
    }
    suspect_first = std::max(at, rows.StartOf(step));
    suspect_end = std::min(end, rows.StartOf(step + 1));
  }
}

void Sifter::Reset() {
  rates_.clear();
  clean_rows_ = 0;
}

// Longer stretches take fewer tries, and waste more rows at each refusal.
std::size_t Sifter::EndOfStretch(const Rows& rows, std::size_t first) {
  double room = 1;
  std::size_t end = first;
  for (std::size_t step = rows.StepOf(first); end < rows.Count(); ++step) {
    const Rate& rate = rates_[rows.ShapeOf(step)];
    const auto available = static_cast<double>(rows.StartOf(step + 1) - end);
    if (rate.refusals > 0) {
      const double gap = static_cast<double>(rate.rows) / static_cast<double>(rate.refusals);
      const double length = std::max(1.0, std::min(gap, std::sqrt(kRowsPerTry * gap)));
      if (available >= room * length) {
        return end + std::max<std::size_t>(1, static_cast<std::size_t>(room * length));
      }
      room -= available / length;
    }
    end = rows.StartOf(step + 1);
  }
  return end;
}

void Sifter::NoteWritten(const WritePlan& slice) {
  for (const WriteStep& step : slice.steps) {
    if (const auto* const rows = std::get_if<RowStep>(&step)) {
      rates_[rows->shape.get()].rows += rows->row_count;
      clean_rows_ += rows->row_count;
    }
  }
}

}  // namespace trailgate
