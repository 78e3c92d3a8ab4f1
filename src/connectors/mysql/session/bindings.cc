#include "connectors/mysql/session/bindings.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "connectors/mysql/types.h"

namespace trailgate::mysql {
namespace {

constexpr unsigned kBinaryCharset = 63;

template <typename Number>
bool ReadsAs(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

LogicalType LogicalTypeOfField(const MYSQL_FIELD& field) {
  switch (field.type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
    case MYSQL_TYPE_YEAR:
    case MYSQL_TYPE_BIT:
      return LogicalType::kInteger;
    case MYSQL_TYPE_NEWDECIMAL:
      return LogicalType::kDecimal;
    case MYSQL_TYPE_FLOAT:
      return LogicalType::kFloat32;
    case MYSQL_TYPE_DOUBLE:
      return LogicalType::kFloat64;
    case MYSQL_TYPE_DATE:
      return LogicalType::kDate;
    case MYSQL_TYPE_TIME:
      return LogicalType::kTime;
    case MYSQL_TYPE_DATETIME:
      return LogicalType::kTimestamp;
    case MYSQL_TYPE_TIMESTAMP:
      return LogicalType::kTimestampTz;
    case MYSQL_TYPE_JSON:
      return LogicalType::kJson;
    case MYSQL_TYPE_NULL:
      return LogicalType::kText;
    default:
      return field.charsetnr == kBinaryCharset ? LogicalType::kBinary : LogicalType::kText;
  }
}

bool IsFloatType(LogicalType type) {
  return type == LogicalType::kFloat32 || type == LogicalType::kFloat64;
}

}  // namespace

MYSQL_BIND BoundParameter::Bind(const Value& value, LogicalType type) {
  MYSQL_BIND bind{.buffer_type = MYSQL_TYPE_NULL};
  if (!value.HasText()) {
    return bind;
  }
  text_ = value.Text();
  if (type == LogicalType::kBoolean) {
    text_ = text_ == "t" ? "1" : "0";
    type = LogicalType::kInteger;
  }
  const bool is_exact = type == LogicalType::kInteger || type == LogicalType::kDecimal;
  std::int64_t negative = 0;
  if (is_exact && (ReadsAs(text_, integer_) || ReadsAs(text_, negative))) {
    integer_ = negative < 0 ? static_cast<std::uint64_t>(negative) : integer_;
    bind.is_unsigned = static_cast<my_bool>(negative == 0 && integer_ > INT64_MAX);
    bind.buffer_type = MYSQL_TYPE_LONGLONG;
    bind.buffer = &integer_;
    return bind;
  }
  const bool is_finite = ReadsAs(text_, real_) && std::isfinite(real_);
  if (IsFloatType(type) && is_finite) {
    real_ = type == LogicalType::kFloat32 ? static_cast<float>(real_) : real_;
    bind.buffer_type = MYSQL_TYPE_DOUBLE;
    bind.buffer = &real_;
    return bind;
  }
  bind.buffer_type = is_exact && is_finite ? MYSQL_TYPE_NEWDECIMAL : MYSQL_TYPE_STRING;
  if (type == LogicalType::kBinary && text_.starts_with("\\x")) {
    text_ = FromHex(value.Text().substr(2));
    bind.buffer_type = MYSQL_TYPE_BLOB;
  } else if (type == LogicalType::kTimestampTz && text_.ends_with("+00")) {
    text_.resize(text_.rfind('+'));
  }
  bind.buffer = text_.data();
  bind.buffer_length = text_.size();
  return bind;
}

MYSQL_BIND BoundResult::Bind(const MYSQL_FIELD& field, LogicalType type) {
  type_ = type;
  is_bits_ = field.type == MYSQL_TYPE_BIT;
  // With no room for text, a fetch only says how long it is.
  return {.length = &length_,
          .is_null = &is_null_,
          .buffer = IsFloatType(type_) ? &real_ : nullptr,
          .buffer_type = IsFloatType(type_) ? MYSQL_TYPE_DOUBLE : MYSQL_TYPE_STRING};
}

Value BoundResult::Read(MYSQL_STMT* statement, unsigned column) {
  if (is_null_ != 0) {
    return Value::Null();
  }
  if (IsFloatType(type_)) {
    text_ = type_ == LogicalType::kFloat32 ? fmt::format("{}", static_cast<float>(real_))
                                           : fmt::format("{}", real_);
    return Value(text_);
  }
  // The library ends a text with a zero.
  text_.resize(length_ + 1);
  MYSQL_BIND bind{.length = &length_,
                  .buffer = text_.data(),
                  .buffer_length = text_.size(),
                  .buffer_type = MYSQL_TYPE_STRING};
  mysql_stmt_fetch_column(statement, &bind, column, 0);
  text_.resize(std::min<std::size_t>(length_, text_.size()));
  MakeCanonical();
  return Value(text_);
}

void BoundResult::MakeCanonical() {
  if (is_bits_) {
    text_ = std::to_string(std::strtoull(ToHex(text_).c_str(), nullptr, 16));
  } else if (type_ == LogicalType::kBinary) {
    text_ = "\\x" + ToHex(text_);
  } else if (type_ == LogicalType::kInteger || type_ == LogicalType::kDecimal) {
    const std::size_t units = std::min(text_.find('.'), text_.size()) - 1;
    text_.erase(0, std::min(text_.find_first_not_of('0'), units));
  } else if (type_ >= LogicalType::kTime && type_ <= LogicalType::kTimestampTz) {
    text_.resize(WithoutIdleZeros(text_).size());
    text_ += type_ == LogicalType::kTimestampTz ? "+00" : "";
  }
}

ColumnType TypeOfField(const MYSQL_FIELD& field) {
  return {.logical = LogicalTypeOfField(field)};
}

}  // namespace trailgate::mysql
