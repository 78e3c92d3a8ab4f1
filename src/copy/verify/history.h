#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>

#include "copy/verify/key_rows.h"

namespace trailgate::verify {

// Reads a history table's rows as versions.
class History {
 public:
  // Where a version stands among all. Two are equal if the table does not say which came first.
  struct Order {
    std::uint64_t transaction = 0;
    std::uint64_t sequence = 0;
    bool is_new_image = false;

    auto operator<=>(const Order&) const = default;
  };

  // `subject` must outlive it.
  History(const Subject& subject, const HistoryColumns& columns);

  // Call for each of the table's rows, before MakeKeyRows(). Returns false for one that is no
  // version of a row.
  [[nodiscard]] bool Note(Row row);

  // `judge` and this must outlive the result.
  [[nodiscard]] std::unique_ptr<KeyRows> MakeKeyRows(RowJudge& judge) const;

  [[nodiscard]] Order OrderOf(Row row) const;
  // It shows what a delete or an update did away with.
  [[nodiscard]] bool IsOldImage(Row row) const;

  [[nodiscard]] bool PrecedesTruncate(const Order& order) const;
  [[nodiscard]] bool MayPrecedeTruncate(const Order& order) const;
  // Whether a later update could have taken the row away, and left no old image to say so.
  [[nodiscard]] bool MayHaveLeft(const Order& order) const;

 private:
  const Subject& subject_;
  HistoryColumns columns_;
  std::optional<Order> last_truncate_;
  std::optional<Order> last_key_change_;
};

}  // namespace trailgate::verify
