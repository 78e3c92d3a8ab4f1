#pragma once

#include <optional>
#include <span>
#include <string>

#include "connectors/mysql/target/forms.h"
#include "connectors/mysql/target/table.h"
#include "db/write_plan.h"

namespace trailgate::mysql {

// Appends statements to `sql`, with their values written out.
class StatementWriter {
 public:
  StatementWriter(const WriteShape& shape, std::string& sql);

  // `values` are whole rows, as in a WritePlan.
  void Write(Form form, std::span<const Value> values, std::size_t rows);

  // To follow an update of this row.
  void InsertIfNoneMatched(std::span<const Value> row);

  // For a person to run, in a session that knows nothing of ours.
  void Render(std::span<const Value> row);

  // As Target::ReadRows(), by the columns' own equality, which is that of a foreign key.
  void Select(std::span<const Value> key);

  // Set once a value could not be stored as it is. The SQL must then not be run.
  [[nodiscard]] const std::optional<Refusal>& Refused() const { return refused_; }

 private:
  [[nodiscard]] const std::string& NameOf(std::size_t column) const;
  [[nodiscard]] std::span<const Value> RowAt(std::span<const Value> values, std::size_t row) const;
  void Stored(const WrittenColumn& column, const Value& value);
  void Sought(const WrittenColumn& column, const Value& value);
  void InReadersZone(std::size_t start, const TargetColumn& column);
  void Match(std::span<const Value> row);
  void Compare(const WrittenColumn& column, const Value& value);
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
  std::optional<Refusal> refused_;
};

}  // namespace trailgate::mysql
