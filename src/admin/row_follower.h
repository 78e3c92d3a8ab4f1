#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "admin/row_history.h"
#include "admin/trail_scanner.h"

namespace trailgate {

// Picks one row's changes out of a trail's, in order.
class RowFollower {
 public:
  // What it must know to go on in a later call.
  struct Memory {
    // Rows that had the key which was asked for, and now have these.
    std::vector<RowKey> later_keys;
    // The table that the query has turned out to mean; empty until it is met.
    std::string table;
    // The names of the key's columns, as last met with another number of them than was given.
    std::vector<std::string> other_key;
    bool has_key_fitted = false;
  };

  RowFollower(const RowQuery& query, Memory memory) : query_(query), memory_(std::move(memory)) {}

  [[nodiscard]] bool IsItsTable(const TableSchema& schema) const;

  // Call it once for each change. Throws if the query's name fits a second table.
  [[nodiscard]] bool Takes(const TrailChange& change);

  // Call at the end of the trail. Throws if the query could not have matched anything.
  void RequireQueryFitted() const;

  [[nodiscard]] const Memory& Remembered() const { return memory_; }

 private:
  void Meet(const TableSchema& schema);
  [[nodiscard]] bool Has(std::span<const Value> image, const RowKey& key) const;
  [[nodiscard]] bool TakesRow(const TrailChange& change);

  const RowQuery& query_;
  Memory memory_;
  // The last that was met, and its IdentifyingColumns(); none if it is another table.
  std::shared_ptr<const TableSchema> schema_;
  std::vector<std::size_t> columns_;
};

}  // namespace trailgate
