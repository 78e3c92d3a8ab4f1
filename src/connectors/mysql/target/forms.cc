#include "connectors/mysql/target/forms.h"

#include <algorithm>
#include <utility>

#include "connectors/mysql/target/table.h"
#include "connectors/sql/missing_rows.h"

namespace trailgate::mysql {

std::optional<std::size_t> MatchedKey(const WriteShape& shape) {
  const std::vector<std::vector<std::size_t>>& keys = shape.table->unique_keys;
  const auto found = std::ranges::find_if(keys, [&](const std::vector<std::size_t>& key) {
    return std::ranges::is_permutation(key, shape.match, {}, {}, &WrittenColumn::index);
  });
  return found == keys.end() ? std::nullopt : std::optional<std::size_t>(found - keys.begin());
}

// For each of 30,000 sysbench rows, MariaDB 10.11 spends 11 microseconds on an upsert, 13 on a
// CASE, and 44 on an UPDATE of its own.
Form FormFor(const WriteShape& shape) {
  if (shape.operation == Operation::kInsert) {
    return Form::kInsert;
  }
  const MySqlTable& table = AsMySqlTable(*shape.table);
  const auto is_matched = [&](const WrittenColumn& column) {
    return std::ranges::count(shape.match, column.index, &WrittenColumn::index) != 0;
  };
  if (!shape.exact_key || !MatchedKey(shape) || table.has_live_triggers || table.is_versioned ||
      std::ranges::any_of(shape.assign, is_matched)) {
    return Form::kOneRow;
  }
  if (shape.operation == Operation::kDelete) {
    return Form::kDeleteByKeys;
  }
  // The row that an upsert offers must be valid by itself, and must clash with no other.
  const bool is_whole = std::cmp_equal(
      shape.Width(), std::ranges::count(table.columns, false, &TargetColumn::generated));
  if (is_whole && !shape.assign.empty() && shape.expect.empty() && table.unique_keys.size() == 1 &&
      !table.has_other_unique_rules && !sql::IgnoresMissingRows(shape)) {
    return Form::kUpsert;
  }
  return sql::InsertsMissingRows(shape) ? Form::kOneRow : Form::kUpdateByCase;
}

}  // namespace trailgate::mysql
