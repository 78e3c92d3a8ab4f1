#pragma once

#include <optional>
#include <span>
#include <string>

#include "connectors/mysql/target/forms.h"
#include "connectors/mysql/target/table.h"
#include "db/write_plan.h"

namespace trailgate::mysql {

// Whether the row has the empty text that an ENUM holds for a bad label. Only a lax statement can
// store one, with a warning for each; any further warning means a bad value.
[[nodiscard]] bool HasBlankLabel(const WriteShape& shape, std::span<const Value> row);

// Appends statements to `sql`, with their values written out.
class StatementWriter {
 public:
  StatementWriter(const WriteShape& shape, std::string& sql);

  // Has the statements that follow run without strict mode.
  void BeLax() { is_lax_ = true; }

  // The warnings that the last statement may give; empty unless it is lax.
  [[nodiscard]] std::optional<std::size_t> HarmlessWarnings() const { return blank_labels_; }

  // `values` are whole rows, as in a WritePlan.
  void Write(Form form, std::span<const Value> values, std::size_t rows);

  // To follow an update of this row.
  void InsertIfNoneMatched(std::span<const Value> row);

  // For a person to run, in a session that knows nothing of ours.
  void Render(std::span<const Value> row);

  // As Target::ReadRows(), by the columns' own equality, which is that of a foreign key.
  void Select(std::span<const Value> key);

  // As Target::LockRows().
  void SelectForUpdate(std::span<const Value> keys);

  // Set once a value could not be stored as it is. The SQL must then not be run.
  [[nodiscard]] const std::optional<Refusal>& Refused() const { return refused_; }

 private:
  [[nodiscard]] const std::string& NameOf(std::size_t column) const;
  [[nodiscard]] std::span<const Value> RowAt(std::span<const Value> values, std::size_t row) const;
  void Verb(std::string_view verb);
  void Stored(const WrittenColumn& column, const Value& value);
  void Sought(const WrittenColumn& column, const Value& value);
  void InReadersZone(std::size_t start, const TargetColumn& column);
  void Match(std::span<const Value> row);
  void MatchAsExpected(std::span<const Value> row);
  void Compare(const WrittenColumn& column, const Value& value, bool finds_by_key);
  void SelectAll();
  void InsertRows(std::span<const Value> values, std::size_t rows, bool as_select);
  void OnDuplicate();
  void FixedAssignments(bool is_first);
  void UpdateByCase(std::span<const Value> values, std::size_t rows);
  void WhereKeys(std::span<const Value> values, std::size_t rows);
  void TableByKey();
  void OneRow(std::span<const Value> row);

  const WriteShape& shape_;
  const MySqlTable& table_;
  std::string& sql_;
  bool is_for_reader_ = false;
  bool is_lax_ = false;
  std::optional<std::size_t> blank_labels_;
  std::optional<Refusal> refused_;
};

}  // namespace trailgate::mysql
