#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mapping/pairing.h"
#include "mapping/row_filter.h"
#include "mapping/text_rules.h"

namespace trailgate {

// One TABLE or MAP, applied to one version of one source table: the same in every kind of group.
class TableMap {
 public:
  // All but `target` must outlive it.
  TableMap(const GroupSettings& settings, const TableRule& rule, const TableSchema& source,
           const ProcessFacts& process, std::shared_ptr<const TargetTable> target);
  TableMap(const TableMap&) = delete;
  TableMap& operator=(const TableMap&) = delete;

  [[nodiscard]] const TableRule& Rule() const { return scope_.Rule(); }
  [[nodiscard]] const TableSchema& Source() const { return scope_.Source(); }
  [[nodiscard]] const Pairing& Columns() const { return pairing_; }
  [[nodiscard]] const RowLayout& Layout() const { return *layout_; }

  // Has its rows point at an equal layout, which must outlive it.
  void ShareLayout(const RowLayout& layout) { layout_ = &layout; }

  // Another MAP brings rows of the same source table to this target.
  void ShareTarget() { logging_error_ = FindLoggingError(true); }

  // Set if updates or deletes lack old values that the statement needs. Map() throws it at the
  // first.
  [[nodiscard]] const std::optional<Error>& LoggingError() const { return logging_error_; }

  // `place` says where the change stands in its transaction; its images are ignored. The rows, none
  // to two, are valid until the next call. Their text lies in the row's storage or in `storage`.
  [[nodiscard]] std::span<const MappedRow> Map(const RowRecord& row, const ChangeContext& place,
                                               Storage& storage);

  // Whether the filters let a TRUNCATE through. If so, MapTruncateRow() may follow.
  [[nodiscard]] bool PassesTruncate(const TruncatedTable& table, const ChangeContext& place);

  // A history table's record of it.
  [[nodiscard]] MappedRow MapTruncateRow(Storage& storage);

  // The statement's TOKENS for the last change, placed in `storage`.
  [[nodiscard]] std::span<const Value> Tokens(Storage& storage);

 private:
  [[nodiscard]] std::vector<std::unique_ptr<CompiledExpression>> CompileTokens();
  [[nodiscard]] std::optional<Error> FindLoggingError(bool target_is_shared) const;
  [[nodiscard]] bool WritesBeforeImages() const;
  void SetChange(const RowRecord& row, const ChangeContext& place, Storage& storage);
  [[nodiscard]] std::optional<Passage> Adjust(Passage passage, const RowRecord& row) const;
  [[nodiscard]] std::span<const MappedRow> MapAsInserts(const RowRecord& row, Storage& storage);
  [[nodiscard]] MappedRow MapChange(const Passage& passage, const RowRecord& row, Storage& storage);
  void MapImage(std::span<const Value> image, bool is_before, std::span<const std::size_t> columns,
                std::vector<Value>& mapped, Storage& storage);
  [[nodiscard]] std::optional<std::size_t> AbsentInput() const;
  void LeaveUnchangedValuesAlone();
  void CheckOldKey(std::span<const Value> before) const;
  [[nodiscard]] Error Misfit(std::size_t index, std::span<const Value> mapped) const;

  RuleScope scope_;
  Pairing pairing_;
  const RowLayout* layout_;
  RowFilter filter_;
  std::vector<std::unique_ptr<CompiledExpression>> tokens_;
  TextRules text_rules_;
  std::optional<Error> logging_error_;
  // Indexes into the layout's columns: all, and those that an old image is mapped for.
  std::vector<std::size_t> all_columns_;
  std::vector<std::size_t> old_columns_;

  ChangeContext change_;
  std::vector<Value> old_source_;
  std::vector<Value> new_source_;
  std::vector<Value> before_;
  std::vector<Value> after_;
  std::array<MappedRow, 2> rows_;
};

}  // namespace trailgate
