#include "copy/verify/key_rows.h"

#include <algorithm>

namespace trailgate::verify {
namespace {

class MirrorRows final : public KeyRows {
 public:
  MirrorRows(const Subject& subject, RowJudge& judge) : subject_(subject), judge_(judge) {}

  void AddExpected(Row row) override {
    ++expected_in_all_;
    Add(row, expected_, found_);
  }

  void AddFound(Row row) override { Add(row, found_, expected_); }

  [[nodiscard]] std::size_t Count() const override { return expected_.size() + found_.size(); }
  [[nodiscard]] std::size_t Bytes() const override { return bytes_; }

  void Judge(const DifferenceSink& take) override {
    std::string_view doubt;
    if (subject_.key_kind == Subject::KeyKind::kUnique && expected_in_all_ > 1) {
      doubt = "several source rows come to one key";
    }
    while (!expected_.empty() && !found_.empty()) {
      const Row expected = expected_.back().row.Values();
      const Row found = found_.back().row.Values();
      const std::uint64_t copies = std::min(expected_.back().copies, found_.back().copies);
      std::vector<std::size_t> places = judge_.DifferingPlaces(expected, found);
      if (!places.empty()) {
        take({DifferenceKind::kChanged, expected, found, copies, std::move(places), doubt});
      }
      Remove(copies, expected_.end() - 1, expected_);
      Remove(copies, found_.end() - 1, found_);
    }
    for (const Unmatched& left : expected_) {
      take({DifferenceKind::kMissing, left.row.Values(), {}, left.copies, {}, doubt});
    }
    for (const Unmatched& left : found_) {
      take({DifferenceKind::kExtra, {}, left.row.Values(), left.copies, {}, doubt});
    }
  }

 private:
  struct Unmatched {
    std::uint64_t hash = 0;
    std::uint64_t copies = 0;
    KeptRow row;
  };
  using Side = std::vector<Unmatched>;

  void Add(Row row, Side& own, Side& other) {
    const std::uint64_t hash = judge_.Hash(row);
    if (const auto match = std::ranges::find(other, hash, &Unmatched::hash); match != other.end()) {
      Remove(1, match, other);
    } else if (const auto twin = std::ranges::find(own, hash, &Unmatched::hash);
               twin != own.end()) {
      ++twin->copies;
    } else {
      own.push_back({hash, 1, KeptRow(row)});
      bytes_ += own.back().row.Bytes();
    }
  }

  void Remove(std::uint64_t copies, Side::iterator unmatched, Side& side) {
    unmatched->copies -= copies;
    if (unmatched->copies == 0) {
      bytes_ -= unmatched->row.Bytes();
      side.erase(unmatched);
    }
  }

  const Subject& subject_;
  RowJudge& judge_;
  Side expected_;
  Side found_;
  std::uint64_t expected_in_all_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

KeptRow::KeptRow(Row row) : values_(row.begin(), row.end()) {
  std::size_t size = 0;
  for (const Value& value : row) {
    size += value.Text().size();
  }
  text_.resize(size);
  char* next = text_.data();
  for (Value& value : values_) {
    if (value.HasText()) {
      const std::string_view copy(next, value.Text().size());
      next += value.Text().copy(next, copy.size());
      value = Value(copy);
    }
  }
}

std::size_t KeptRow::Bytes() const {
  constexpr std::size_t kOverhead = 128;
  return kOverhead + text_.size() + (values_.size() * sizeof(Value));
}

std::unique_ptr<KeyRows> MakeMirrorRows(const Subject& subject, RowJudge& judge) {
  return std::make_unique<MirrorRows>(subject, judge);
}

}  // namespace trailgate::verify
