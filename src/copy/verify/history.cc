#include "copy/verify/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "expr/moment.h"

namespace trailgate::verify {
namespace {

constexpr std::string_view kPartlyTruncated =
    "a TRUNCATE row follows the last version, and may stand for just one partition";
constexpr std::string_view kMayHaveLeft =
    "without marked before images, a history does not show that a key was changed or left a filter";

// A CHAR column pads it.
std::string_view WordIn(const Value& value) {
  return WithoutTrailingSpaces(value.Text());
}

// NULL comes first, as in rows that were put there by hand.
std::uint64_t RankIn(const Subject& subject, Row row, std::size_t place) {
  const std::string_view text = WordIn(row[place]);
  std::uint64_t rank = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), rank);
  if (text.empty() || (failure == std::errc() && (end == text.end() || *end == '.'))) {
    return rank;
  }
  if (const std::optional<Moment> time = ParseMoment(text); time && IsFinite(*time)) {
    return kUnixEpochAsJts + (UnixSeconds(*time) * kMicrosPerSecond) + time->microsecond;
  }
  throw Error(ErrorCode::kNotSupported,
              fmt::format("column {} holds neither numbers nor times that order the versions",
                          subject.ColumnAt(place).name),
              "choose other tables with --tables");
}

// The last version of a keyed row must be the source's row, or say that there is none.
class LastVersions final : public KeyRows {
 public:
  LastVersions(const History& history, RowJudge& judge) : history_(history), judge_(judge) {}

  void AddExpected(Row row) override {
    is_ambiguous_ = expected_.has_value();
    expected_.emplace(row);
  }

  void AddFound(Row row) override {
    const History::Order order = history_.OrderOf(row);
    if (order < order_) {
      return;
    }
    if (std::exchange(order_, order) < order) {
      last_.clear();
      last_bytes_ = 0;
      may_be_gone_ = false;
    }
    if (history_.IsOldImage(row)) {
      may_be_gone_ = true;
    } else {
      last_bytes_ += last_.emplace_back(row).Bytes();
    }
  }

  [[nodiscard]] std::size_t Count() const override { return last_.size() + 1; }
  [[nodiscard]] std::size_t Bytes() const override {
    return last_bytes_ + (expected_ ? expected_->Bytes() : 0);
  }

  void Judge(const DifferenceSink& take) override {
    if (expected_) {
      JudgeLivingRow(expected_->Values(), take);
    } else if (!last_.empty() && !may_be_gone_ && !history_.MayPrecedeTruncate(order_)) {
      take({.kind = DifferenceKind::kExtra,
            .found = last_.back().Values(),
            .doubt = history_.MayHaveLeft(order_) ? kMayHaveLeft : ""});
    }
  }

 private:
  void JudgeLivingRow(Row expected, const DifferenceSink& take) {
    const auto is_same = [&](const KeptRow& version) {
      return judge_.DifferingPlaces(expected, version.Values()).empty();
    };
    const bool has_match = std::ranges::any_of(last_, is_same);
    const std::string_view doubt = is_ambiguous_ ? "several source rows come to one key" : "";
    if (last_.empty() || history_.PrecedesTruncate(order_)) {
      take({.kind = DifferenceKind::kMissing,
            .expected = expected,
            .doubt = has_match ? kPartlyTruncated : doubt});
    } else if (!has_match) {
      const Row found = last_.back().Values();
      take({DifferenceKind::kChanged, expected, found, 1, judge_.DifferingPlaces(expected, found),
            doubt});
    }
  }

  const History& history_;
  RowJudge& judge_;
  std::optional<KeptRow> expected_;
  bool is_ambiguous_ = false;
  History::Order order_;
  // The new images that share that order, and whether an old one does.
  std::vector<KeptRow> last_;
  std::size_t last_bytes_ = 0;
  bool may_be_gone_ = false;
};

// With no key, a row exists as often as it has new images beyond its old ones.
class CountedVersions final : public KeyRows {
 public:
  explicit CountedVersions(const History& history) : history_(history) {}

  void AddExpected(Row row) override {
    Keep(row);
    ++expected_;
  }

  void AddFound(Row row) override {
    Keep(row);
    std::int64_t& count = history_.PrecedesTruncate(history_.OrderOf(row)) ? truncated_ : living_;
    count += history_.IsOldImage(row) ? -1 : 1;
  }

  [[nodiscard]] std::size_t Count() const override { return 1; }
  [[nodiscard]] std::size_t Bytes() const override { return row_ ? row_->Bytes() : 0; }

  void Judge(const DifferenceSink& take) override {
    // Old images alone are those of rows from before the history began.
    const std::int64_t surplus = std::max<std::int64_t>(living_, 0) - expected_;
    if (!row_ || surplus == 0) {
      return;
    }
    const auto copies = static_cast<std::uint64_t>(std::abs(surplus));
    if (surplus > 0) {
      take({.kind = DifferenceKind::kExtra, .found = row_->Values(), .copies = copies});
    } else {
      take({.kind = DifferenceKind::kMissing,
            .expected = row_->Values(),
            .copies = copies,
            .doubt = living_ + truncated_ >= expected_ ? kPartlyTruncated : ""});
    }
  }

 private:
  void Keep(Row row) {
    if (!row_) {
      row_.emplace(row);
    }
  }

  const History& history_;
  std::optional<KeptRow> row_;
  std::int64_t expected_ = 0;
  std::int64_t living_ = 0;
  std::int64_t truncated_ = 0;
};

}  // namespace

History::History(const Subject& subject, const HistoryColumns& columns)
    : subject_(subject), columns_(columns) {}

bool History::Note(Row row) {
  const std::string_view operation = WordIn(row[columns_.operation]);
  if (operation == "TRUNCATE") {
    last_truncate_ = std::max(last_truncate_, std::optional(OrderOf(row)));
    return false;
  }
  if (operation == "PK UPDATE") {
    last_key_change_ = std::max(last_key_change_, std::optional(OrderOf(row)));
  }
  return true;
}

std::unique_ptr<KeyRows> History::MakeKeyRows(RowJudge& judge) const {
  if (subject_.key_kind == Subject::KeyKind::kWholeRow) {
    return std::make_unique<CountedVersions>(*this);
  }
  return std::make_unique<LastVersions>(*this, judge);
}

History::Order History::OrderOf(Row row) const {
  Order order{RankIn(subject_, row, columns_.transaction)};
  if (columns_.sequence) {
    order.sequence = RankIn(subject_, row, *columns_.sequence);
    order.is_new_image = !IsOldImage(row);
  }
  return order;
}

bool History::IsOldImage(Row row) const {
  return WordIn(row[columns_.operation]) == "DELETE" ||
         (columns_.image && WordIn(row[*columns_.image]) == "BEFORE");
}

bool History::PrecedesTruncate(const Order& order) const {
  return last_truncate_ && order < *last_truncate_;
}

bool History::MayPrecedeTruncate(const Order& order) const {
  return last_truncate_ && order <= *last_truncate_;
}

bool History::MayHaveLeft(const Order& order) const {
  return !columns_.has_old_images &&
         (columns_.is_filtered || (last_key_change_ && order <= *last_key_change_));
}

}  // namespace trailgate::verify
