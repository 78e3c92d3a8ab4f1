#include "connectors/mysql/capture/unlogged_defaults.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "connectors/mysql/capture/selected_column.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/types.h"

namespace trailgate::mysql {
namespace {

Error DefaultIsUnknown(const TableName& table, const std::string& column, std::string_view why) {
  return {ErrorCode::kNotSupported,
          fmt::format("an insert into {} was logged without its column {}, {}", ToString(table),
                      column, why),
          fmt::format("have every session use binlog_row_image = FULL; pass over it, and then run "
                      "RELOAD TABLE {}",
                      ToString(table))};
}

bool HasComputedDefault(const CatalogColumn& column, bool is_mariadb) {
  const std::string text = column.default_text.value_or("");
  const bool is_literal =
      is_mariadb && (text.starts_with('\'') || text.find_first_of("(`@") == std::string::npos);
  return column.auto_increment || (column.default_is_sql && !is_literal);
}

// Empty if the catalog's text may have lost digits, bytes, characters or a time zone.
std::optional<std::string> CatalogDefaultSql(const CatalogColumn& column) {
  using enum LogicalType;
  const LogicalType type = column.type.logical;
  const std::string& native = column.type.native;
  if (!column.default_text && native.starts_with("enum(") &&
      native.find('?') == std::string::npos) {
    return Literal(LabelsOf(native).front());
  }
  if (!column.default_text || column.default_text->find('?') != std::string::npos ||
      type == kFloat32 || type == kFloat64 || type == kBinary || type == kTimestampTz ||
      type == kOther || native.starts_with("bit") || native.find("zerofill") != std::string::npos) {
    return std::nullopt;
  }
  return column.default_is_sql ? *column.default_text : Literal(*column.default_text);
}

// Empty if it has none that is the same for every row, or that cannot be read exactly. Absent for a
// generated column.
std::optional<Value> ReadFixedDefault(Connection& connection, const TableName& table,
                                      const CatalogColumn& column, Storage& storage) {
  if (column.generated) {
    return Value();
  }
  if (HasComputedDefault(column, connection.IsMariaDb())) {
    return std::nullopt;
  }
  if (!column.default_text && column.nullable) {
    return Value::Null();
  }
  const SelectedColumn selected(column.name, column.type.native, nullptr);
  Result result = connection.Try(
      fmt::format("SELECT {0} FROM (SELECT DEFAULT(t.{1}) AS {1} FROM (SELECT 1) AS one "
                  "LEFT JOIN {2} AS t ON TRUE LIMIT 1) AS defaults",
                  selected.Sql(), Identifier(column.name), Identifier(table)));
  result.ThrowIfTransient();
  // In an empty table, DEFAULT() is NULL for a column that cannot be.
  if (result.Failed() || (!column.nullable && result.First().At(0).IsNull())) {
    const std::optional<std::string> literal = CatalogDefaultSql(column);
    if (!literal) {
      return std::nullopt;
    }
    result = connection.Execute("SELECT " + *literal);
  }
  binlog::TextArena arena(storage);
  return selected.Canonical(result.First().At(0), table, arena);
}

}  // namespace

void UnloggedDefaults::Fill(std::span<Record> decoded, const binlog::LogPlace& place,
                            Storage& storage) {
  // The rows of one event all lack the same columns.
  const auto* const last = decoded.empty() ? nullptr : std::get_if<RowRecord>(&decoded.back());
  if (last == nullptr || last->operation != Operation::kInsert ||
      std::ranges::none_of(last->after, &Value::IsAbsent)) {
    return;
  }
  Learn(*last, place);
  std::vector<Value> defaults(last->after.size());
  std::vector<std::size_t> generated;
  for (std::size_t index = 0; index < defaults.size(); ++index) {
    if (last->after[index].IsAbsent()) {
      const Value value = known_.values.at({last->schema, index});
      defaults[index] = value.HasText() ? Value(storage.Copy(value.Text())) : value;
      if (value.IsAbsent()) {
        generated.push_back(index);
      }
    }
  }
  const TableSchema* const schema = Lacking(*last->schema, generated);
  for (Record& record : decoded) {
    if (auto* const row = std::get_if<RowRecord>(&record)) {
      const std::span<Value> whole = storage.AllocateArray<Value>(defaults.size());
      std::ranges::transform(row->after, defaults, whole.begin(), [](Value logged, Value usual) {
        return logged.IsAbsent() ? usual : logged;
      });
      row->after = whole;
      row->schema = schema;
    }
  }
}

// A target that computes them too can do without them, and any other refuses this version.
const TableSchema* UnloggedDefaults::Lacking(const TableSchema& table,
                                             const std::vector<std::size_t>& generated) {
  if (generated.empty()) {
    return &table;
  }
  std::shared_ptr<TableSchema>& variant = variants_[{&table, generated}];
  if (variant == nullptr) {
    variant = std::make_shared<TableSchema>(table);
    for (const std::size_t index : generated) {
      variant->columns[index].never_logged = true;
    }
  }
  return variant.get();
}

void UnloggedDefaults::Learn(const RowRecord& row, const binlog::LogPlace& place) {
  const TableName& table = row.schema->table.name;
  std::map<std::size_t, std::optional<Value>> read;
  for (std::size_t index = 0; index < row.after.size(); ++index) {
    if (row.after[index].IsAbsent() && !known_.values.contains({row.schema, index})) {
      read[index] = std::nullopt;
    }
  }
  if (read.empty()) {
    return;
  }
  const std::vector<CatalogColumn> columns = ReadColumns(connection_, table);
  for (auto& [index, value] : read) {
    const auto column =
        std::ranges::find(columns, row.schema->columns[index].name, &CatalogColumn::name);
    if (column != columns.end()) {
      value = ReadFixedDefault(connection_, table, *column, known_.storage);
    }
  }
  // Only now, so that the log has every change that the catalog has shown.
  later_.LookFrom(place);
  for (const auto& [index, value] : read) {
    const std::string& name = row.schema->columns[index].name;
    if (later_.MayRedefine(table, row.schema->columns[index])) {
      throw DefaultIsUnknown(table, name, "whose default may have been changed since");
    }
    if (!value) {
      throw DefaultIsUnknown(table, name, "whose default is computed, or cannot be read");
    }
    known_.values[{row.schema, index}] = *value;
  }
}

}  // namespace trailgate::mysql
