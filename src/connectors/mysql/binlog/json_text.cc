#include "connectors/mysql/binlog/json_text.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/digits.h"
#include "connectors/mysql/binlog/number_text.h"
#include "connectors/mysql/binlog/time_text.h"

namespace trailgate::mysql::binlog {
namespace {

enum class JsonType : std::uint8_t {
  kSmallObject = 0,
  kLargeObject = 1,
  kSmallArray = 2,
  kLargeArray = 3,
  kLiteral = 4,
  kInt16 = 5,
  kUint16 = 6,
  kInt32 = 7,
  kUint32 = 8,
  kInt64 = 9,
  kUint64 = 10,
  kDouble = 11,
  kString = 12,
  kOpaque = 15,
};

// The server allows 100.
constexpr std::size_t kDeepestJson = 128;

std::string_view TakeJsonBytes(Bytes& in) {
  std::uint64_t size = 0;
  for (unsigned shift = 0; shift < 35; shift += 7) {
    const std::uint8_t byte = in.Byte();
    size |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      break;
    }
  }
  return in.Take(size);
}

// The server prints 1.0, 1e15, 0.000000000000001 and 1.5e-16.
void AppendJsonDouble(double number, std::string& out) {
  std::array<char, kMostScalarBytes> digits{};
  const double size = std::abs(number);
  const bool is_whole = size == std::floor(size);
  if (size == 0 || (size >= 1e-15 && (size < 1e15 || !is_whole))) {
    out.append(digits.data(),
               std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr);
    out += is_whole ? ".0" : "";
    return;
  }
  char* const end =
      std::to_chars(digits.begin(), digits.end(), number, std::chars_format::scientific).ptr;
  out.append(digits.data(), std::remove(digits.data(), end, '+'));
}

void AppendJsonTime(StoredType type, Bytes in, std::string& out) {
  const auto packed = static_cast<std::int64_t>(in.Little(8));
  const bool has_date = type != StoredType::kOldTime;
  const TimeParts parts = has_date ? UnpackDateTime(packed) : UnpackTime(packed);
  std::array<char, kMostScalarBytes> text{};
  char* end = has_date ? WriteDate(text.data(), parts) : text.data();
  if (type != StoredType::kDate) {
    end = WriteClock(std::fill_n(end, has_date ? 1 : 0, ' '), parts);
    *end = '.';
    end = WriteDigits(end + 1, parts.microsecond, 6);
  }
  AppendJsonString({text.data(), end}, out);
}

void AppendJsonBase64(StoredType type, std::string_view bytes, std::string& out) {
  constexpr std::size_t kBytesOfALine = 57;
  fmt::format_to(std::back_inserter(out), "\"base64:type{}:", static_cast<int>(type));
  for (std::size_t at = 0; at < bytes.size(); at += kBytesOfALine) {
    const std::string_view line = bytes.substr(at, kBytesOfALine);
    // The server leaves its line breaks bare, which is not JSON.
    out += at == 0 ? "" : "\\n";
    out += absl::Base64Escape({line.data(), line.size()});
  }
  out += '"';
}

// A value of one of SQL's types.
void AppendJsonOpaque(Bytes in, std::string& out) {
  using enum StoredType;
  const auto type = static_cast<StoredType>(in.Byte());
  Bytes value(TakeJsonBytes(in));
  if (type == kDecimal) {
    const std::size_t precision = value.Byte();
    const std::size_t scale = value.Byte();
    if (precision == 0 || scale > precision) {
      ThrowMalformed("a JSON decimal of an impossible size");
    }
    std::array<char, kMostScalarBytes> digits{};
    out.append(digits.data(), WriteDecimal(digits.data(), value, precision, scale));
  } else if (type == kDate || type == kOldTime || type == kOldDateTime || type == kOldTimestamp) {
    AppendJsonTime(type, value, out);
  } else {
    AppendJsonBase64(type, value.Rest(), out);
  }
}

void AppendJsonScalar(JsonType type, Bytes in, std::string& out) {
  using enum JsonType;
  constexpr auto kLiterals = std::to_array<std::string_view>({"null", "true", "false"});
  if (type >= kInt16 && type <= kUint64) {
    const unsigned rank = static_cast<unsigned>(type) - static_cast<unsigned>(kInt16);
    const std::size_t width = std::size_t{2} << (rank / 2);
    const std::uint64_t bits = in.Little(width);
    if (rank % 2 == 0) {
      out += fmt::format_int(SignExtended(bits, width)).c_str();
    } else {
      out += fmt::format_int(bits).c_str();
    }
  } else if (type == kDouble) {
    AppendJsonDouble(std::bit_cast<double>(in.Little(8)), out);
  } else if (type == kString) {
    AppendJsonString(TakeJsonBytes(in), out);
  } else if (type == kOpaque) {
    AppendJsonOpaque(in, out);
  } else if (const std::size_t literal = in.Byte();
             type == kLiteral && literal < kLiterals.size()) {
    out += kLiterals[literal];
  } else {
    ThrowMalformed("a JSON value of an unknown type");
  }
}

// Members are found by their offsets, since an update in place leaves holes between them.
class JsonPrinter {
 public:
  explicit JsonPrinter(std::string& out) : out_(out) {}

  void Print(std::string_view binary) {
    // Offsets that lead to one value many times could otherwise print without end.
    const std::size_t most = out_.size() + (binary.size() * 8) + kMostScalarBytes;
    Bytes in(binary);
    const auto type = static_cast<JsonType>(in.Byte());
    Open(type, in.Rest());
    while (!open_.empty()) {
      if (open_.size() > kDeepestJson || out_.size() > most) {
        ThrowMalformed("a JSON value that holds itself");
      }
      Container& inner = open_.back();
      if (inner.values.AtEnd()) {
        out_ += inner.is_object ? '}' : ']';
        open_.pop_back();
      } else {
        PrintMember(inner);
      }
    }
  }

 private:
  struct Container {
    std::string_view bytes;
    // Of its counts and offsets.
    std::size_t width;
    bool is_object;
    Bytes keys;
    Bytes values;
    bool has_begun = false;

    [[nodiscard]] Bytes At(std::uint64_t offset) const {
      Bytes in(bytes);
      in.Take(offset);
      return in;
    }
  };

  void Open(JsonType type, std::string_view bytes) {
    using enum JsonType;
    Bytes in(bytes);
    if (type > kLargeArray) {
      AppendJsonScalar(type, in, out_);
      return;
    }
    const bool is_object = type == kSmallObject || type == kLargeObject;
    const std::size_t width = type == kLargeObject || type == kLargeArray ? 4 : 2;
    const std::uint64_t count = in.Little(width);
    in.Take(width);
    const Bytes keys(in.Take(is_object ? count * (width + 2) : 0));
    open_.push_back({bytes, width, is_object, keys, Bytes(in.Take(count * (width + 1)))});
    out_ += is_object ? '{' : '[';
  }

  void PrintMember(Container& inner) {
    using enum JsonType;
    out_ += inner.has_begun ? ", " : "";
    inner.has_begun = true;
    if (inner.is_object) {
      Bytes key = inner.At(inner.keys.Little(inner.width));
      AppendJsonString(key.Take(inner.keys.Little(2)), out_);
      out_ += ": ";
    }
    const auto type = static_cast<JsonType>(inner.values.Byte());
    Bytes entry(inner.values.Take(inner.width));
    // A scalar that fits stands in place of its offset.
    const bool is_inline = type >= kLiteral && type <= (inner.width == 4 ? kUint32 : kUint16);
    Open(type, is_inline ? entry.Rest() : inner.At(entry.Little(inner.width)).Rest());
  }

  std::string& out_;
  absl::InlinedVector<Container, 16> open_;
};

}  // namespace

void AppendJsonString(std::string_view text, std::string& out) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const std::size_t found = kEscaped.find(c); found != std::string_view::npos) {
      out += '\\';
      out += kLetters[found];
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<int>(c));
    }
  }
  out += '"';
}

void AppendJsonText(std::string_view binary, std::string& out) {
  if (binary.empty()) {
    // What a NOT NULL column gets when a lax session gives it NULL.
    out += "null";
  } else {
    JsonPrinter(out).Print(binary);
  }
}

}  // namespace trailgate::mysql::binlog
