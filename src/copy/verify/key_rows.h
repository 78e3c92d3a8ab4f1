#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "copy/verify/difference.h"

namespace trailgate::verify {

// A row that owns its text.
class KeptRow {
 public:
  explicit KeptRow(Row row);
  KeptRow(KeptRow&&) = default;
  KeptRow& operator=(KeptRow&&) = default;

  [[nodiscard]] Row Values() const { return values_; }
  [[nodiscard]] std::size_t Bytes() const;

 private:
  std::vector<char> text_;
  std::vector<Value> values_;
};

// The rows of both sides that have one key, reduced as they come, in any order, to what can
// still matter.
class KeyRows {
 public:
  virtual ~KeyRows() = default;

  virtual void AddExpected(Row row) = 0;
  virtual void AddFound(Row row) = 0;

  // Of the rows that it keeps.
  [[nodiscard]] virtual std::size_t Count() const = 0;
  [[nodiscard]] virtual std::size_t Bytes() const = 0;

  virtual void Judge(const DifferenceSink& take) = 0;
};

// For a mirror, whose two sides must have the same rows as often. Both must outlive the result.
[[nodiscard]] std::unique_ptr<KeyRows> MakeMirrorRows(const Subject& subject, RowJudge& judge);

}  // namespace trailgate::verify
