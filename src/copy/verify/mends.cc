#include "copy/verify/mends.h"

#include <fmt/core.h>

#include "copy/verify/mend_writer.h"

namespace trailgate::verify {
namespace {

// A value may have to wait for another row's delete or insert. One that is still refused after
// that is part of a chain or a cycle of unique values.
constexpr std::size_t kRoundsOfUpdates = 2;

std::size_t LaneFor(std::size_t subject, Mend mend) {
  return (subject * kMends.size()) + static_cast<std::size_t>(mend);
}

// One attempt at each write. Those that are refused are kept for the next, when a unique value may
// have become free, or the other end of a foreign key may have come or gone.
class MendRound {
 public:
  MendRound(const Plan& plan, bool moves_rows)
      : plan_(plan),
        moves_rows_(moves_rows),
        left_(std::make_unique<Spool>(plan.subjects.size() * kMends.size())) {}

  void Write(const Spool& mends, std::size_t subject, Mend mend, Target& target) {
    if (mends.Count(LaneFor(subject, mend)) == 0) {
      return;
    }
    MendWriter writer(plan_.subjects[subject], mend, target,
                      [&](Row values, const Refusal& why) { Keep(subject, mend, values, why); });
    mends.Read(LaneFor(subject, mend), [&](const Spool::Entry& entry) {
      for (std::uint64_t copy = 0; copy < entry.number; ++copy) {
        writer.Add(entry.values);
      }
      tried_ += entry.number;
      return true;
    });
    writer.Flush();
  }

  [[nodiscard]] const std::optional<Mends::Failure>& FirstFailure() const { return failure_; }
  [[nodiscard]] bool HasHope() const { return refused_ < tried_ || has_refused_updates_; }
  [[nodiscard]] std::unique_ptr<Spool> TakeLeft() { return std::move(left_); }

 private:
  void Keep(std::size_t subject, Mend mend, Row values, const Refusal& why) {
    ++refused_;
    has_refused_updates_ = has_refused_updates_ || mend == Mend::kUpdate;
    const std::size_t width = plan_.subjects[subject].columns.size();
    const Row row = values.first(width);
    if (!failure_) {
      failure_ = {subject, Refused(plan_.subjects[subject], row, why)};
    }
    if (mend != Mend::kUpdate || !moves_rows_) {
      left_->Add(LaneFor(subject, mend), {.number = 1, .values = values});
      return;
    }
    std::vector<Value> whole(row.begin(), row.end());
    for (std::size_t place = 0; place < width; ++place) {
      whole[place] = values[width + place].IsAbsent() ? row[place] : values[width + place];
    }
    left_->Add(LaneFor(subject, Mend::kDelete), {.number = 1, .values = row});
    left_->Add(LaneFor(subject, Mend::kPutBack), {.number = 1, .values = whole});
  }

  static Error Refused(const Subject& subject, Row row, const Refusal& why) {
    return {ErrorCode::kRowRefused,
            fmt::format("the target refused to mend the row with {}: {}",
                        DescribeRow(*subject.table, subject.WrittenColumns(), row),
                        why.message.empty() ? "it is not as it was read" : why.message),
            why.remedy};
  }

  const Plan& plan_;
  bool moves_rows_;
  std::unique_ptr<Spool> left_;
  std::uint64_t tried_ = 0;
  std::uint64_t refused_ = 0;
  bool has_refused_updates_ = false;
  std::optional<Mends::Failure> failure_;
};

}  // namespace

Mends::Mends(const Plan& plan)
    : plan_(plan), spool_(std::make_unique<Spool>(plan.subjects.size() * kMends.size())) {}

void Mends::Add(std::size_t subject, const Difference& difference) {
  const auto add = [&](Mend mend, Row values) {
    spool_->Add(LaneFor(subject, mend), {.number = difference.copies, .values = values});
  };
  if (difference.kind == DifferenceKind::kMissing) {
    add(Mend::kInsert, difference.expected);
  } else if (difference.kind == DifferenceKind::kExtra) {
    add(Mend::kDelete, difference.found);
  } else {
    std::vector<Value> values(difference.found.begin(), difference.found.end());
    values.resize(2 * difference.found.size());
    for (const std::size_t place : difference.places) {
      values[difference.found.size() + place] = difference.expected[place];
    }
    add(Mend::kUpdate, values);
  }
}

std::optional<Mends::Failure> Mends::Write(std::span<const std::size_t> subjects,
                                           Target& target) const {
  std::unique_ptr<Spool> left;
  for (std::size_t number = 1;; ++number) {
    MendRound round(plan_, number >= kRoundsOfUpdates);
    for (const Mend mend : kMends) {
      for (const std::size_t subject : subjects) {
        round.Write(left ? *left : *spool_, subject, mend, target);
      }
    }
    if (!round.FirstFailure() || !round.HasHope()) {
      return round.FirstFailure();
    }
    left = round.TakeLeft();
  }
}

}  // namespace trailgate::verify
