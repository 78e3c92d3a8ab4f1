#include "connectors/mysql/capture/selected_column.h"

#include <fmt/core.h>

#include <charconv>

#include "connectors/mysql/quoting.h"
#include "connectors/mysql/types.h"
#include "connectors/sql/type_table.h"

namespace trailgate::mysql {
namespace {

constexpr std::string_view kUtcSuffix = "+00";

Value CanonicalReal(std::string_view text, bool is_single, binlog::TextArena& arena) {
  double number = 0;
  std::from_chars(text.begin(), text.end(), number);
  char* const out = arena.Reserve(binlog::kMostScalarBytes);
  return arena.Finish(is_single ? binlog::WriteReal(out, static_cast<float>(number))
                                : binlog::WriteReal(out, number));
}

}  // namespace

SelectedColumn::SelectedColumn(std::string name, const std::string& native,
                               const binlog::Charset* charset)
    : name_(std::move(name)), type_(sql::ReadMysqlType(native)), charset_(charset) {}

std::string SelectedColumn::Sql() const {
  using enum LogicalType;
  const std::string column = Identifier(name_);
  if (type_.logical == kFloat32 || type_.logical == kFloat64) {
    // By itself, a FLOAT prints only six digits.
    return column + " * 1e0";
  }
  const std::string base = BaseTypeName(type_.native);
  if (base == "bit" || base == "year") {
    return fmt::format("CAST({} AS UNSIGNED)", column);
  }
  const bool is_number = type_.logical == kInteger || type_.logical == kDecimal;
  return is_number && type_.native.find("zerofill") != std::string::npos ? column + " + 0" : column;
}

Value SelectedColumn::Canonical(Value sent, const TableName& table,
                                binlog::TextArena& arena) const {
  using enum LogicalType;
  const std::string_view text = sent.Text();
  if (!sent.HasText()) {
    return sent;
  }
  switch (type_.logical) {
    case kFloat32:
    case kFloat64:
      return CanonicalReal(text, type_.logical == kFloat32, arena);
    case kBinary:
      return arena.CopyBinary(text);
    case kTime:
    case kTimestamp:
      return arena.Copy(WithoutIdleZeros(text));
    case kTimestampTz: {
      char* const end =
          std::ranges::copy(WithoutIdleZeros(text), arena.Reserve(text.size() + kUtcSuffix.size()))
              .out;
      return arena.Finish(std::ranges::copy(kUtcSuffix, end).out);
    }
    default:
      break;
  }
  if (charset_ == nullptr) {
    return arena.Copy(text);
  }
  if (const std::optional<Value> converted = charset_->Convert(text, arena)) {
    return *converted;
  }
  throw NotInUnicode(*charset_, name_, table);
}

bool HasExactLiterals(const ColumnType& type) {
  const std::string base = BaseTypeName(type.native);
  return base != "float" && base != "double" && base != "enum" && base != "set" && base != "bit";
}

std::string KeyLiteral(const ColumnType& type, std::string_view canonical) {
  using enum LogicalType;
  switch (type.logical) {
    case kInteger:
    case kDecimal:
      // Compared with a string, both would be rounded to doubles.
      return std::string(canonical);
    case kBinary:
      return fmt::format("X'{}'", canonical.substr(2));
    case kTimestampTz:
      return Literal(canonical.substr(0, canonical.size() - kUtcSuffix.size()));
    default:
      return Literal(canonical);
  }
}

}  // namespace trailgate::mysql
