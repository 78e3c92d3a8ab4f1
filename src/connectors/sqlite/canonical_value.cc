#include "connectors/sqlite/canonical_value.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/text.h"
#include "model/marked_value.h"
#include "model/number_text.h"

namespace trailgate::sqlite {
namespace {

bool IsNumberType(LogicalType type) {
  return type == LogicalType::kInteger || type == LogicalType::kDecimal ||
         type == LogicalType::kFloat32 || type == LogicalType::kFloat64;
}

bool IsTextOfType(std::string_view text, LogicalType type) {
  if (type == LogicalType::kBoolean) {
    return text == "t" || text == "f";
  }
  if (type == LogicalType::kInteger) {
    text.remove_prefix(text.starts_with('-') ? 1 : 0);
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  }
  if (IsNumberType(type)) {
    return text == "NaN" || text == "Infinity" || text == "-Infinity" || ParseNumber(text);
  }
  return type != LogicalType::kBinary;
}

bool StandsFor(std::string_view text, const SqlValue& stored, ValueForm form) {
  return IsTextOfType(text, form.type) && StoredValue(text, form.type, form.affinity) == stored;
}

std::string_view CanonicalInteger(std::int64_t number, ValueForm form, Storage& storage) {
  if (form.type == LogicalType::kBoolean && (number == 0 || number == 1)) {
    return number == 0 ? "f" : "t";
  }
  const fmt::format_int digits(number);
  const std::string_view text(digits.data(), digits.size());
  if (form.type == LogicalType::kInteger || StandsFor(text, number, form)) {
    return storage.Copy(text);
  }
  return storage.Copy(Marked({LogicalType::kInteger, text}));
}

std::string_view CanonicalReal(sqlite3_value* value, ValueForm form, Storage& storage) {
  const double number = sqlite3_value_double(value);
  // A text that became a real was written just as SQLite prints it.
  const std::string text = IsNumberType(form.type) || form.type == LogicalType::kAny
                               ? RealText(number, form.type)
                               : reinterpret_cast<const char*>(sqlite3_value_text(value));
  if (form.type == LogicalType::kFloat64 || StandsFor(text, number, form)) {
    return storage.Copy(text);
  }
  return storage.Copy(Marked({LogicalType::kFloat64, RealText(number, LogicalType::kFloat64)}));
}

std::string_view CanonicalText(std::string_view text, ValueForm form, Storage& storage) {
  return StandsFor(text, text, form) ? storage.Copy(text)
                                     : storage.Copy(Marked({LogicalType::kText, text}));
}

std::string_view CanonicalBlob(std::string_view bytes, ValueForm form, Storage& storage) {
  const std::string text = "\\x" + ToHex(bytes);
  return form.type == LogicalType::kBinary ? storage.Copy(text)
                                           : storage.Copy(Marked({LogicalType::kBinary, text}));
}

// The size is that of whichever form was asked for last.
std::string_view BytesAt(const void* start, sqlite3_value* value) {
  return {static_cast<const char*>(start), static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

}  // namespace

Value CanonicalValue(const Statement& statement, int column, ValueForm form, Storage& storage) {
  // Such a value is safe to read because no other thread uses the connection.
  sqlite3_value* const value = sqlite3_column_value(statement.Handle(), column);
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      // SQLite keeps a whole real as an integer, and a trigger may have copied it so.
      return Value(form.affinity == Affinity::kReal
                       ? CanonicalReal(value, form, storage)
                       : CanonicalInteger(sqlite3_value_int64(value), form, storage));
    case SQLITE_FLOAT:
      return Value(CanonicalReal(value, form, storage));
    case SQLITE_TEXT:
      return Value(CanonicalText(BytesAt(sqlite3_value_text(value), value), form, storage));
    case SQLITE_BLOB:
      return Value(CanonicalBlob(BytesAt(sqlite3_value_blob(value), value), form, storage));
    default:
      return Value::Null();
  }
}

}  // namespace trailgate::sqlite
