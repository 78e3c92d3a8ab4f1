#include "connectors/json/connect_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "connectors/json/connect_time.h"
#include "connectors/json/text.h"
#include "model/marked_value.h"

namespace trailgate::json {
namespace {

constexpr std::string_view kUnavailableValue = "__debezium_unavailable_value";
constexpr std::int64_t kMilliMicros = 1000;

RefusedChange NotADecimal() {
  return {"is a number that Debezium's decimals cannot hold",
          "add quote=decimals to the target's URL, which writes them as strings", "22003"};
}

void AppendInt64(std::string& out, std::string_view text) {
  std::int64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure != std::errc() || end != text.end()) {
    throw RefusedChange("does not fit Debezium's int64",
                        "add quote=numbers to the target's URL, which writes integers as strings",
                        "22003");
  }
  AppendInteger(out, number);
}

std::int64_t DecimalsOf(std::string_view number) {
  const std::size_t point = number.find('.');
  return point == std::string_view::npos ? 0 : static_cast<std::int64_t>(number.size() - point - 1);
}

}  // namespace

void ConnectValueWriter::Append(std::string& out, const ConnectType& type, std::string_view text) {
  if (type.is_array) {
    AppendArray(out, type, text);
    return;
  }
  const std::optional<MarkedValue> marked = type.is_loose ? ReadMark(text) : std::nullopt;
  if (marked && type.kind != ConnectType::Kind::kString) {
    throw RefusedChange("is of another type than its column",
                        "correct the value on the source, or use GoldenGate's format", "22P02");
  }
  AppendScalar(out, type, marked ? marked->text : text);
}

void ConnectValueWriter::AppendUnavailable(std::string& out, const ConnectType& type) {
  using enum ConnectType::Kind;
  out += type.is_array ? "[" : "";
  if (type.kind == kString || type.kind == kJson || type.kind == kXml) {
    AppendString(out, kUnavailableValue);
  } else if (type.kind == kBytes || type.kind == kBitString) {
    AppendBase64(out, kUnavailableValue);
  } else if (type.is_array && (type.kind == kInt32 || type.kind == kInt64)) {
    const std::vector<int> codes(kUnavailableValue.begin(), kUnavailableValue.end());
    out += fmt::to_string(fmt::join(codes, ","));
  } else {
    throw RefusedChange("was not logged, and Debezium has no placeholder of its type",
                        "have whole rows logged, with ADD TRANDATA ... ALLCOLS", "55000");
  }
  out += type.is_array ? "]" : "";
}

void ConnectValueWriter::AppendScalar(std::string& out, const ConnectType& type,
                                      std::string_view text) {
  using enum ConnectType::Kind;
  switch (type.kind) {
    case kBoolean:
    case kBit:
      out += text == "t" || text == "1" ? "true" : "false";
      break;
    case kBitString:
    case kBitNumber:
      AppendBits(out, type, text);
      break;
    case kYear:
    case kInt16:
    case kInt32:
    case kInt64:
      AppendInt64(out, text);
      break;
    case kFloat32:
    case kFloat64:
      AppendNumber(out, text);
      break;
    case kString:
    case kJson:
    case kUuid:
    case kXml:
      AppendString(out, text);
      break;
    case kBytes:
      AppendBinary(out, text);
      break;
    case kDecimal:
      AppendUnscaled(out, text, type.scale);
      break;
    case kVariableDecimal:
      out += R"({"scale":)";
      AppendInteger(out, DecimalsOf(text));
      out += R"(,"value":)";
      AppendUnscaled(out, text, DecimalsOf(text));
      out += '}';
      break;
    case kMoney:
      money_ = text;
      std::erase(money_, '$');
      std::erase(money_, ',');
      AppendUnscaled(out, money_, type.scale);
      break;
    case kDate:
      AppendInteger(out, EpochDays(text));
      break;
    case kMilliTime:
      AppendInteger(out, TimeMicros(text) / kMilliMicros);
      break;
    case kMicroTime:
      AppendInteger(out, TimeMicros(text));
      break;
    case kZonedTime:
      AppendZonedTime(out, text);
      break;
    case kMilliTimestamp:
      AppendInteger(out, EpochTime(text, kMilliMicros));
      break;
    case kMicroTimestamp:
      AppendInteger(out, EpochTime(text, 1));
      break;
    case kZonedTimestamp:
      AppendZonedTimestamp(out, text, static_cast<std::size_t>(type.scale));
      break;
    case kDuration:
      AppendInteger(out, IntervalMicros(text));
      break;
  }
}

void ConnectValueWriter::AppendArray(std::string& out, const ConnectType& type,
                                     std::string_view text) {
  if (!text.starts_with('{') || text.starts_with("{{") || !text.ends_with('}')) {
    throw RefusedChange("is an array with several dimensions, or one that does not start at 1",
                        "map the column as text, or use GoldenGate's format", "2202E");
  }
  text = text.substr(1, text.size() - 2);
  out += '[';
  while (!text.empty()) {
    if (TakeElement(text, type.delimiter)) {
      AppendScalar(out, type, element_);
    } else {
      out += "null";
    }
    if (text.size() > 1 && text.front() == type.delimiter) {
      out += ',';
      text.remove_prefix(1);
    } else if (!text.empty()) {
      throw RefusedChange("is not a well-formed array", "map the column as text", "22P02");
    }
  }
  out += ']';
}

bool ConnectValueWriter::TakeElement(std::string_view& text, char delimiter) {
  if (!text.starts_with('"')) {
    element_ = text.substr(0, text.find(delimiter));
    text.remove_prefix(element_.size());
    return element_ != "NULL";
  }
  element_.clear();
  std::size_t at = 1;
  for (; at + 1 < text.size() && text[at] != '"'; ++at) {
    at += text[at] == '\\' ? 1 : 0;
    element_ += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return true;
}

// The lowest byte comes first.
void ConnectValueWriter::AppendBits(std::string& out, const ConnectType& type,
                                    std::string_view text) {
  digits_ = text;
  if (unscaled_.set_str(digits_, type.kind == ConnectType::Kind::kBitString ? 2 : 10) != 0) {
    throw RefusedChange("is not a string of bits", "map the column as text", "22P02");
  }
  const std::size_t bits =
      std::max(static_cast<std::size_t>(type.precision), mpz_sizeinbase(unscaled_.get_mpz_t(), 2));
  digits_.assign((bits + 7) / 8, '\0');
  mpz_export(digits_.data(), nullptr, -1, 1, 0, 0, unscaled_.get_mpz_t());
  AppendBase64(out, digits_);
}

void ConnectValueWriter::AppendUnscaled(std::string& out, std::string_view number,
                                        std::int64_t scale) {
  digits_ = number;
  std::erase(digits_, '.');
  std::int64_t decimals = DecimalsOf(number);
  for (; decimals > scale && digits_.ends_with('0'); --decimals) {
    digits_.pop_back();
  }
  if (digits_.empty()) {
    digits_ = "0";
    decimals = scale;
  }
  digits_.append(static_cast<std::size_t>(std::max<std::int64_t>(scale - decimals, 0)), '0');
  if (decimals > scale || unscaled_.set_str(digits_, 10) != 0) {
    throw NotADecimal();
  }
  // A negative number has the bits of its magnitude less one, inverted.
  const bool is_negative = unscaled_ < 0;
  if (is_negative) {
    unscaled_ = ~unscaled_;
  }
  const std::size_t bits = mpz_sizeinbase(unscaled_.get_mpz_t(), 2);
  digits_.assign((bits / 8) + 1, '\0');
  mpz_export(&digits_[digits_.size() - ((bits + 7) / 8)], nullptr, 1, 1, 1, 0,
             unscaled_.get_mpz_t());
  if (is_negative) {
    for (char& byte : digits_) {
      byte = static_cast<char>(~byte);
    }
  }
  AppendBase64(out, digits_);
}

}  // namespace trailgate::json
