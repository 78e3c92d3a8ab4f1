#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "copy/verify/subject.h"
#include "db/target.h"
#include "mapping/mapped_row.h"

// Rows in a subject's terms.
namespace trailgate::verify {

using Row = std::span<const Value>;

// Whether no value of its key is absent.
[[nodiscard]] bool HasKey(const Subject& subject, Row row);

// Rows one after another. It owns none of their text.
class RowBlock {
 public:
  // `subject` must outlive it.
  explicit RowBlock(const Subject& subject) : subject_(subject), width_(subject.columns.size()) {}

  // A column that the layout lacks is absent. The row can be changed until the next is added.
  std::span<Value> Add(const RowLayout& layout, Row image);

  [[nodiscard]] std::size_t Size() const { return values_.size() / width_; }
  [[nodiscard]] Row At(std::size_t row) const { return Row(values_).subspan(row * width_, width_); }
  void Clear() { values_.clear(); }
  void KeepOnly(const std::function<bool(Row)>& wanted);

  // Gives values of types that only the target understands, such as arrays, the text in which it
  // would return them.
  void Respell(Target& target, Storage& storage);

 private:
  const Subject& subject_;
  std::size_t width_;
  std::vector<Value> values_;
  // For each column of a layout, its place. Columns go by name, as each connection describes the
  // table for itself.
  std::map<const RowLayout*, std::vector<std::optional<std::size_t>>> places_;
};

// Tells whether rows are the same, whatever their spelling. Belongs to one thread.
class RowJudge {
 public:
  // `subject` must outlive it.
  explicit RowJudge(const Subject& subject) : subject_(subject) {}

  // The same bytes for rows with the same key. Valid until the next call.
  [[nodiscard]] const std::string& Key(Row row);
  [[nodiscard]] std::uint64_t KeyHash(Row row);
  // Of all that is compared.
  [[nodiscard]] std::uint64_t Hash(Row row);

  // A value that the mapping leaves out of a row matches any.
  [[nodiscard]] std::vector<std::size_t> DifferingPlaces(Row expected, Row found);

 private:
  void Append(std::size_t place, const Value& value, std::string& out) const;

  const Subject& subject_;
  std::string bytes_;
  std::string other_bytes_;
};

}  // namespace trailgate::verify
