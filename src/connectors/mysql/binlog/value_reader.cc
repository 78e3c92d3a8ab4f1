#include "connectors/mysql/binlog/value_reader.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <charconv>

#include "connectors/mysql/binlog/compression.h"
#include "connectors/mysql/binlog/json_text.h"
#include "connectors/mysql/binlog/time_text.h"

namespace trailgate::mysql::binlog {
namespace {

// The log leaves out the zero bytes at the end of a string of fixed length.
std::array<char, 16> Padded(std::string_view bytes) {
  std::array<char, 16> padded{};
  bytes.copy(padded.data(), padded.size());
  return padded;
}

char* WriteUuid(char* out, std::string_view bytes) {
  for (const std::size_t size : {4, 2, 2, 2, 6}) {
    out = WriteHex(out, bytes.substr(0, size));
    bytes.remove_prefix(size);
    *out++ = '-';
  }
  return out - 1;
}

char* WriteIpv4(char* out, Bytes in) {
  const std::array<std::uint8_t, 4> parts = {in.Byte(), in.Byte(), in.Byte(), in.Byte()};
  return fmt::format_to(out, "{}", fmt::join(parts, "."));
}

// As MariaDB prints it, which unlike inet_ntop() shortens even a single zero.
char* WriteIpv6(char* out, Bytes in) {
  const Bytes last_four(in.Rest().substr(12));
  std::array<std::uint64_t, 8> words{};
  std::size_t gap = 0;
  std::size_t gap_size = 0;
  for (std::size_t at = 0, run = 0; at < words.size(); ++at) {
    words[at] = in.Big(2);
    run = words[at] == 0 ? run + 1 : 0;
    if (run > gap_size) {
      gap = at + 1 - run;
      gap_size = run;
    }
  }
  if (gap == 0 && (gap_size == 6 || (gap_size == 5 && words[5] == 0xFFFF))) {
    return WriteIpv4(fmt::format_to(out, "::{}", gap_size == 5 ? "ffff:" : ""), last_four);
  }
  const std::span<const std::uint64_t> all(words);
  return fmt::format_to(out, "{:x}{}{:x}", fmt::join(all.first(gap), ":"),
                        gap_size == 0 ? "" : "::", fmt::join(all.subspan(gap + gap_size), ":"));
}

std::string_view TakeShortString(const ColumnCodec& column, Bytes& in) {
  return in.Take(column.size > UINT8_MAX ? in.Little(2) : in.Byte());
}

std::string_view TakeLongString(const ColumnCodec& column, Bytes& in) {
  return in.Take(in.Little(column.size));
}

}  // namespace

Value ValueReader::Read(const ColumnCodec& column, Bytes& in) {
  using enum StoredType;
  switch (column.type) {
    case kTiny:
      return ReadInteger(column, in.Byte(), 1);
    case kShort:
      return ReadInteger(column, in.Little(2), 2);
    case kMedium:
      return ReadInteger(column, in.Little(3), 3);
    case kLong:
      return ReadInteger(column, in.Little(4), 4);
    case kLongLong:
      return ReadInteger(column, in.Little(8), 8);
    case kBit:
      return ReadInteger(column, in.Big(BitmapBytes(column.size)), 8);
    case kYear: {
      const unsigned year = in.Byte();
      return ReadInteger(column, year == 0 ? 0 : 1900 + year, 8);
    }
    case kFloat:
      return arena_.Finish(WriteReal(Scalar(), std::bit_cast<float>(in.Little32())));
    case kDouble:
      return arena_.Finish(WriteReal(Scalar(), std::bit_cast<double>(in.Little(8))));
    case kDecimal:
      return arena_.Finish(WriteDecimal(Scalar(), in, column.size, column.scale));
    case kChar:
    case kVarChar:
      return ReadString(column, TakeShortString(column, in));
    case kBlob:
    case kGeometry:
    case kVector:
      return ReadString(column, TakeLongString(column, in));
    case kCompressedVarChar:
      return ReadString(column, InflateColumn(TakeShortString(column, in), scratch_));
    case kCompressedBlob:
      return ReadString(column, InflateColumn(TakeLongString(column, in), scratch_));
    case kEnum:
    case kSet:
      return ReadLabels(column, in.Little(column.size));
    case kJson:
      scratch_.clear();
      AppendJsonText(TakeLongString(column, in), scratch_);
      return arena_.Copy(scratch_);
    default:
      return arena_.Finish(WriteTemporal(Scalar(), in, column.type, column.scale));
  }
}

Value ValueReader::ReadChanged(const ColumnCodec& column, Bytes& in, Value before) {
  if (!before.HasText()) {
    throw Error(
        ErrorCode::kNotSupported,
        fmt::format("an update of {} logged only a part of JSON column {}, and not its old value",
                    ToString(table_), column.name),
        "have every session use binlog_row_image = FULL; then load the table anew");
  }
  scratch_ = before.Text();
  ApplyJsonChanges(TakeLongString(column, in), scratch_);
  return arena_.Copy(scratch_);
}

Value ValueReader::ReadInteger(const ColumnCodec& column, std::uint64_t bits, std::size_t width) {
  char* const out = Scalar();
  char* const end = out + kMostScalarBytes;
  return arena_.Finish(column.is_unsigned || column.type == StoredType::kBit
                           ? std::to_chars(out, end, bits).ptr
                           : std::to_chars(out, end, SignExtended(bits, width)).ptr);
}

Value ValueReader::ReadString(const ColumnCodec& column, std::string_view bytes) {
  if (column.content == Content::kText) {
    if (const std::optional<Value> text = column.charset->Convert(bytes, arena_)) {
      return *text;
    }
    throw NotInUnicode(*column.charset, column.name, table_);
  }
  if (column.content == Content::kBytes) {
    return arena_.CopyBinary(bytes, column.type == StoredType::kChar ? column.size : 0);
  }
  const std::array<char, 16> padded = Padded(bytes);
  const Bytes whole({padded.data(), padded.size()});
  if (column.content == Content::kUuid) {
    return arena_.Finish(WriteUuid(Scalar(), whole.Rest()));
  }
  return arena_.Finish(column.size == 4 ? WriteIpv4(Scalar(), whole) : WriteIpv6(Scalar(), whole));
}

Value ValueReader::ReadLabels(const ColumnCodec& column, std::uint64_t number) {
  const bool is_enum = column.type == StoredType::kEnum;
  if ((is_enum ? number : std::bit_width(number)) > column.labels.size()) {
    ThrowMalformed("a value of an ENUM or SET that has no label");
  }
  if (is_enum) {
    // 0 is what a lax session gets for a label that is not in the list.
    return arena_.Copy(number == 0 ? std::string_view() : column.labels[number - 1]);
  }
  scratch_.clear();
  for (; number != 0; number &= number - 1) {
    scratch_ += scratch_.empty() ? "" : ",";
    scratch_ += column.labels[std::countr_zero(number)];
  }
  return arena_.Copy(scratch_);
}

}  // namespace trailgate::mysql::binlog
