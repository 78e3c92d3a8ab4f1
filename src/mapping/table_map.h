#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mapping/conflict_rules.h"
#include "mapping/event.h"
#include "mapping/image_mapper.h"
#include "mapping/row_filter.h"

namespace trailgate {

// One TABLE or MAP, applied to one version of one source table: the same in every kind of group.
class TableMap {
 public:
  // All but `target` must outlive it. Without a target, it only fires the statement's events.
  TableMap(const RuleContext& context, const TableRule& rule, const TableSchema& source,
           std::shared_ptr<const TargetTable> target);
  TableMap(const TableMap&) = delete;
  TableMap& operator=(const TableMap&) = delete;

  [[nodiscard]] const RuleScope& Scope() const { return scope_; }
  [[nodiscard]] const TableRule& Rule() const { return scope_.Rule(); }
  [[nodiscard]] const TableSchema& Source() const { return scope_.Source(); }
  [[nodiscard]] const Pairing& Columns() const { return pairing_; }
  [[nodiscard]] const RowLayout& Layout() const { return *layout_; }
  [[nodiscard]] bool OnlyFiresEvents() const { return layout_->table == nullptr; }

  // Null without COMPARECOLS and RESOLVECONFLICT.
  [[nodiscard]] const ConflictRules* Conflicts() const { return conflicts_.get(); }

  // Has its rows point at a layout with the same columns and key, which must outlive it.
  void ShareLayout(const RowLayout& layout) { layout_ = &layout; }

  // Another MAP brings rows of the same source table to this target.
  void ShareTarget();

  // A reason not to start: updates or deletes lack old values that the statement needs, which Map()
  // throws at the first; or it asks for users whom the source does not record.
  [[nodiscard]] std::optional<Error> ForeseenError() const;

  // `place` says where the change stands in its transaction; its images are ignored. The rows, none
  // to two, are valid until the next call. Their text lies in the row's storage or in `storage`.
  [[nodiscard]] std::span<const MappedRow> Map(const RowRecord& row, const ChangeContext& place,
                                               Storage& storage);

  // Whether the last row was made from a whole new image, and so could be inserted.
  [[nodiscard]] bool LastRowIsWhole() const;

  // How many values of the last change's new image were bad, and have been replaced.
  [[nodiscard]] std::uint64_t Replacements() const { return text_rules_.Replacements(); }

  // Whether the filters let a TRUNCATE through. If so, MapTruncateRow() may follow.
  [[nodiscard]] bool PassesTruncate(const TruncatedTable& table, const ChangeContext& place,
                                    Storage& storage);

  // A history table's record of it.
  [[nodiscard]] MappedRow MapTruncateRow(Storage& storage);

  // Null unless the last change fired the statement's EVENTACTIONS, even if mapping it then failed.
  [[nodiscard]] const Event* Fired() const { return event_.actions == nullptr ? nullptr : &event_; }

  // The statement's TOKENS for the last change, placed in `storage`.
  [[nodiscard]] std::span<const Value> Tokens(Storage& storage);

 private:
  using Expressions = std::vector<std::unique_ptr<CompiledExpression>>;

  [[nodiscard]] Expressions CompileTokens();
  [[nodiscard]] Expressions CompileShellVariables();
  [[nodiscard]] bool LeavesRowsAsTheyAre() const;
  [[nodiscard]] std::span<const MappedRow> PassOn(const RowRecord& row);
  void SetChange(const RowRecord& row, const ChangeContext& place, Storage& storage);
  // Runs the calls and filters on the current image, and fires any event. Empty if it stops there.
  [[nodiscard]] std::optional<Filtered> Admit(Operation operation, Storage& storage);
  // Returns whether the change goes on.
  [[nodiscard]] bool Fire(Storage& storage);
  [[nodiscard]] std::optional<Filtered> Adjust(Filtered filtered, const RowRecord& row) const;
  [[nodiscard]] std::span<const MappedRow> MapAsInserts(const RowRecord& row, Storage& storage);
  [[nodiscard]] MappedRow MapChange(const Filtered& filtered, const RowRecord& row,
                                    Storage& storage);

  RuleScope scope_;
  Lookups lookups_;
  Pairing pairing_;
  const RowLayout* layout_;
  RowFilter filter_;
  Expressions tokens_;
  Expressions shell_variables_;
  TextRules text_rules_;
  ImageMapper images_;
  std::unique_ptr<const ConflictRules> conflicts_;
  std::optional<Error> logging_error_;
  // Something in the statement may look at more of a change than its values.
  bool needs_context_;
  bool leaves_rows_as_they_are_ = LeavesRowsAsTheyAre();

  ChangeContext change_;
  Event event_;
  std::vector<Value> old_source_;
  std::vector<Value> new_source_;
  std::array<MappedRow, 2> rows_;
};

}  // namespace trailgate
