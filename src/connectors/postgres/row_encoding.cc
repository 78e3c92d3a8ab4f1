#include "connectors/postgres/row_encoding.h"

#include <algorithm>
#include <functional>

#include "connectors/postgres/binary_values.h"
#include "connectors/postgres/wire.h"

namespace trailgate::postgres {
namespace {

constexpr std::size_t kCopyPieceBytes = std::size_t{64} << 10;
// A binary row is made whole before it is sent.
constexpr std::size_t kLargestBinaryValue = kCopyPieceBytes;
constexpr std::uint32_t kTextTypeId = 25;

bool NeedsEscape(char byte) {
  return static_cast<unsigned char>(byte) <= '\r' || byte == '\\';
}

void AppendEscaped(std::string& out, std::string_view text) {
  if (std::ranges::none_of(text, NeedsEscape)) {
    out += text;
    return;
  }
  for (const char byte : text) {
    switch (byte) {
      case '\\':
        out += "\\\\";
        break;
      case '\n':
        out += "\\n";
        break;
      case '\r':
        out += "\\r";
        break;
      case '\t':
        out += "\\t";
        break;
      default:
        out += byte;
    }
  }
}

void AppendElement(std::string& array, std::string_view text) {
  array += '"';
  for (const char byte : text) {
    array.append(byte == '"' || byte == '\\' ? 1 : 0, '\\');
    array += byte;
  }
  array += "\",";
}

std::string ArrayOfTexts(const auto& items, auto text_of) {
  std::string array = "{";
  for (const auto& item : items) {
    AppendElement(array, std::invoke(text_of, item));
  }
  array.back() = '}';
  return array;
}

void SendPiece(Connection& connection, std::string& piece) {
  connection.Check(PQputCopyData(connection.Raw(), piece.data(), static_cast<int>(piece.size())));
  connection.Flush();
  piece.clear();
}

std::size_t RoomFor(const Value& value) {
  return value.Text().size() + kMostBinaryOverhead;
}

bool WriteBinary(MessageWriter& out, const Value& value, BinaryWriter write) {
  if (value.IsNull()) {
    out.Integer<std::uint32_t>(UINT32_MAX);
    return true;
  }
  return write(out, value.Text());
}

// Rows that are sorted by key have their text all over the plan's memory. GCC drops a call that
// only prefetches, unless it is inlined.
[[gnu::always_inline]] inline void PrefetchText(const WritePlan& plan, const RowStep& step,
                                                std::size_t row) {
  constexpr std::size_t kRowsAhead = 8;
  if (row + kRowsAhead < step.row_count) {
    const std::span<const Value> later = plan.Row(step, row + kRowsAhead);
    __builtin_prefetch(later.front().Text().data());
    __builtin_prefetch(later.back().Text().data());
  }
}

// One array's elements, as they are written.
struct ArrayUnderWay {
  BinaryWriter write;
  MessageWriter out;
};

// As an array of `type` if that has a BinaryWriter, or else of text.
ArrayUnderWay StartArray(Oid type, std::size_t rows, std::size_t room, std::string& array) {
  const Oid element = BinaryWriterFor(type) != nullptr ? type : kTextTypeId;
  array.clear();
  AppendInteger<std::uint32_t>(array, 1);  // dimensions
  AppendInteger<std::uint32_t>(array, 1);  // may hold NULLs
  AppendInteger<std::uint32_t>(array, element);
  AppendInteger(array, static_cast<std::uint32_t>(rows));
  AppendInteger<std::uint32_t>(array, 1);  // lower bound
  const std::size_t head = array.size();
  array.resize(head + room);
  return {BinaryWriterFor(element), MessageWriter(&array[head])};
}

// False if a writer declines.
bool EncodeArraysAs(Parameters kind, const WritePlan& plan, const RowStep& step,
                    std::vector<std::string>& arrays) {
  std::vector<std::size_t> rooms(arrays.size());
  for (std::size_t row = 0; row < step.row_count; ++row) {
    const std::span<const Value> values = plan.Row(step, row);
    for (std::size_t place = 0; place < values.size(); ++place) {
      rooms[place] += RoomFor(values[place]);
    }
  }
  std::vector<ArrayUnderWay> columns;
  columns.reserve(arrays.size());
  for (std::size_t place = 0; place < arrays.size(); ++place) {
    const Oid type =
        kind == Parameters::kTypedArrays ? ColumnAt(*step.shape, place).type_id : kTextTypeId;
    columns.push_back(StartArray(type, step.row_count, rooms[place], arrays[place]));
  }
  for (std::size_t row = 0; row < step.row_count; ++row) {
    PrefetchText(plan, step, row);
    const std::span<const Value> values = plan.Row(step, row);
    for (std::size_t place = 0; place < values.size(); ++place) {
      if (!WriteBinary(columns[place].out, values[place], columns[place].write)) {
        return false;
      }
    }
  }
  for (std::size_t place = 0; place < arrays.size(); ++place) {
    arrays[place].resize(columns[place].out.End() - arrays[place].data());
  }
  return true;
}

std::vector<BinaryWriter> WritersOf(const WriteShape& shape) {
  std::vector<BinaryWriter> writers(shape.Width());
  for (std::size_t place = 0; place < writers.size(); ++place) {
    writers[place] = BinaryWriterFor(ColumnAt(shape, place).type_id);
  }
  return writers;
}

// Appends all of it, or nothing.
bool AppendBinaryRow(std::string& piece, std::span<const Value> row,
                     std::span<const BinaryWriter> writers) {
  std::size_t room = sizeof(std::uint16_t);
  for (const Value& value : row) {
    if (value.Text().size() > kLargestBinaryValue) {
      return false;
    }
    room += RoomFor(value);
  }
  const std::size_t start = piece.size();
  piece.resize(start + room);
  MessageWriter out(&piece[start]);
  out.Integer(static_cast<std::uint16_t>(row.size()));
  for (std::size_t place = 0; place < row.size(); ++place) {
    if (!WriteBinary(out, row[place], writers[place])) {
      piece.resize(start);
      return false;
    }
  }
  piece.resize(out.End() - piece.data());
  return true;
}

std::size_t SendBinaryRows(Connection& connection, const WritePlan& plan, const RowStep& step) {
  const std::vector<BinaryWriter> writers = WritersOf(*step.shape);
  std::string piece(kCopySignature);
  AppendInteger<std::uint32_t>(piece, 0);  // flags
  AppendInteger<std::uint32_t>(piece, 0);  // length of the header's extension
  std::size_t sent = 0;
  while (sent < step.row_count && AppendBinaryRow(piece, plan.Row(step, sent), writers)) {
    PrefetchText(plan, step, ++sent);
    if (piece.size() >= kCopyPieceBytes) {
      SendPiece(connection, piece);
    }
  }
  AppendInteger<std::uint16_t>(piece, UINT16_MAX);  // no more rows
  SendPiece(connection, piece);
  return sent;
}

std::size_t SendTextRows(Connection& connection, const WritePlan& plan, const RowStep& step) {
  std::string piece;
  for (std::size_t row = 0; row < step.row_count; ++row) {
    for (const Value& value : plan.Row(step, row)) {
      if (value.IsNull()) {
        piece += "\\N";
      }
      // In slices, so that a huge value is never copied whole.
      for (std::size_t at = 0; at < value.Text().size(); at += kCopyPieceBytes) {
        if (piece.size() >= kCopyPieceBytes) {
          SendPiece(connection, piece);
        }
        AppendEscaped(piece, value.Text().substr(at, kCopyPieceBytes));
      }
      piece += '\t';
    }
    piece.back() = '\n';
  }
  SendPiece(connection, piece);
  return step.row_count;
}

}  // namespace

CopyFormat BestCopyFormat(const WriteShape& shape) {
  // A binary COPY may end early, and a foreign key would then be checked before its parent is in.
  const bool is_binary =
      !shape.table->has_live_foreign_keys && std::ranges::count(WritersOf(shape), nullptr) == 0;
  return is_binary ? CopyFormat::kBinary : CopyFormat::kText;
}

std::size_t SendCopyRows(Connection& connection, const WritePlan& plan, const RowStep& step,
                         CopyFormat format) {
  const std::size_t sent = format == CopyFormat::kBinary ? SendBinaryRows(connection, plan, step)
                                                         : SendTextRows(connection, plan, step);
  connection.Check(PQputCopyEnd(connection.Raw(), nullptr));
  return sent;
}

Parameters EncodeArrays(const WritePlan& plan, const RowStep& rows,
                        std::vector<std::string>& arrays) {
  arrays.resize(rows.shape->Width());
  if (EncodeArraysAs(Parameters::kTypedArrays, plan, rows, arrays)) {
    return Parameters::kTypedArrays;
  }
  EncodeArraysAs(Parameters::kTextArrays, plan, rows, arrays);
  return Parameters::kTextArrays;
}

std::string TextArrayOf(std::span<const Value* const> values) {
  return ArrayOfTexts(values, &Value::Text);
}

std::string TextArrayOf(std::span<const std::string> texts) {
  return ArrayOfTexts(texts, std::identity());
}

}  // namespace trailgate::postgres
