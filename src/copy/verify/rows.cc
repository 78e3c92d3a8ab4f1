#include "copy/verify/rows.h"

#include <xxhash.h>

#include <algorithm>

namespace trailgate::verify {

bool HasKey(const Subject& subject, Row row) {
  return std::ranges::none_of(subject.key, [&](std::size_t at) { return row[at].IsAbsent(); });
}

std::span<Value> RowBlock::Add(const RowLayout& layout, Row image) {
  const auto [entry, is_new] = places_.try_emplace(&layout, layout.columns.size());
  std::vector<std::optional<std::size_t>>& places = entry->second;
  for (std::size_t index = 0; is_new && index < places.size(); ++index) {
    for (std::size_t place = 0; place < width_; ++place) {
      if (subject_.ColumnAt(place).name == layout.ColumnAt(index).name) {
        places[index] = place;
      }
    }
  }
  values_.resize(values_.size() + width_);
  const std::span<Value> row = std::span(values_).last(width_);
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (const std::optional<std::size_t>& place = places[index]) {
      row[*place] = image[index];
    }
  }
  return row;
}

void RowBlock::KeepOnly(const std::function<bool(Row)>& wanted) {
  std::vector<Value> kept;
  for (std::size_t row = 0; row < Size(); ++row) {
    if (wanted(At(row))) {
      kept.insert(kept.end(), At(row).begin(), At(row).end());
    }
  }
  values_ = std::move(kept);
}

void RowBlock::Respell(Target& target, Storage& storage) {
  std::vector<Value> column;
  for (std::size_t place = 0; place < subject_.compared && !values_.empty(); ++place) {
    if (subject_.ColumnAt(place).type.logical != LogicalType::kOther) {
      continue;
    }
    column.resize(Size());
    for (std::size_t row = 0; row < column.size(); ++row) {
      column[row] = values_[(row * width_) + place];
    }
    target.Respell(*subject_.table, subject_.columns[place].written, column, storage);
    for (std::size_t row = 0; row < column.size(); ++row) {
      values_[(row * width_) + place] = column[row];
    }
  }
}

const std::string& RowJudge::Key(Row row) {
  bytes_.clear();
  for (const std::size_t place : subject_.key) {
    Append(place, row[place], bytes_);
  }
  return bytes_;
}

std::uint64_t RowJudge::KeyHash(Row row) {
  const std::string& key = Key(row);
  return XXH3_64bits(key.data(), key.size());
}

std::uint64_t RowJudge::Hash(Row row) {
  bytes_.clear();
  for (std::size_t place = 0; place < subject_.compared; ++place) {
    Append(place, row[place], bytes_);
  }
  return XXH3_64bits(bytes_.data(), bytes_.size());
}

std::vector<std::size_t> RowJudge::DifferingPlaces(Row expected, Row found) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < subject_.compared; ++place) {
    bytes_.clear();
    other_bytes_.clear();
    Append(place, expected[place], bytes_);
    Append(place, found[place], other_bytes_);
    if (bytes_ != other_bytes_ && !expected[place].IsAbsent()) {
      places.push_back(place);
    }
  }
  return places;
}

// Each value is followed by its size, so no two rows run together into the same bytes.
void RowJudge::Append(std::size_t place, const Value& value, std::string& out) const {
  const std::size_t start = out.size();
  if (value.HasText()) {
    subject_.columns[place].likeness.Append(value.Text(), out);
  } else if (value.IsAbsent()) {
    out += '?';
  }
  const auto size = static_cast<std::uint32_t>(out.size() - start);
  out.append(reinterpret_cast<const char*>(&size), sizeof(size));
}

}  // namespace trailgate::verify
