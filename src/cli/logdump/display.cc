#include "cli/logdump/display.h"

#include <fmt/core.h>

#include <array>
#include <ostream>

#include "base/text.h"
#include "cli/printable.h"
#include "home/time_text.h"
#include "mapping/describe_ddl.h"

namespace trailgate {
namespace {

std::string RecordTime(const TrailChange& change) {
  std::string text = LocalTimeText(change.transaction.commit_time, "%Y/%m/%d %H:%M:%E6S");
  return text.insert(text.size() - 3, ".");
}

std::string ShownValue(const Value& value, std::size_t most_bytes) {
  if (!value.HasText()) {
    return "NULL";
  }
  const std::string_view text = value.Text();
  return Quoted(Printable(text.substr(0, most_bytes)), '\'') +
         (text.size() > most_bytes ? "..." : "");
}

std::string ImageOnOneLine(const TableSchema& schema, std::span<const Value> image,
                           std::size_t most_bytes) {
  std::string line;
  for (std::size_t i = 0; i < image.size(); ++i) {
    if (!image[i].IsAbsent()) {
      line += fmt::format("{}{}={}", line.empty() ? "" : ", ", Printable(schema.columns[i].name),
                          ShownValue(image[i], most_bytes));
    }
  }
  return line;
}

std::size_t BytesOfValues(const TrailChange& change) {
  std::size_t bytes = change.ddl == nullptr ? 0 : change.ddl->statement.size();
  for (const std::span<const Value> image : {change.before, change.after}) {
    for (const Value& value : image) {
      bytes += value.Text().size();
    }
  }
  return bytes;
}

void ShowRecordHeader(const TrailChange& change, std::ostream& out) {
  constexpr auto kIoTypes = std::to_array<int>({5, 134, 3, 100, 160});
  constexpr auto kPlaces = std::to_array<std::string_view>({"first", "middle", "last", "only"});
  const bool is_first = change.number == 1;
  std::size_t place = is_first ? 0 : 1;
  if (change.is_last) {
    place = is_first ? 3 : 2;
  }
  const int type = kIoTypes.at(static_cast<std::size_t>(change.kind));
  const char image = change.kind == ChangeKind::kDelete ? 'B' : 'A';
  out << fmt::format("RecLength  : {0:5}  (x{0:04x})   IO Time    : {1}\n", BytesOfValues(change),
                     RecordTime(change))
      << fmt::format("IOType     : {0:5}  (x{0:02x})     BeforeAfter:     {1}  (x{2:02x})\n", type,
                     image, int{image})
      << fmt::format("TransInd   :     .  (x{:02x})     Record     : {} ({})\n", place,
                     change.number, kPlaces.at(place))
      << fmt::format("AuditPos   : {}\n\n", change.transaction.csn);
}

void ShowHex(std::string_view bytes, std::ostream& out) {
  constexpr std::size_t kBytesOnLine = 20;
  for (std::size_t start = 0; start < bytes.size(); start += kBytesOnLine) {
    std::string hex;
    std::string text;
    for (const char byte : bytes.substr(start, kBytesOnLine)) {
      hex += (text.size() % 2 == 0 ? " " : "") + ToHex({&byte, 1});
      text += byte >= ' ' && byte <= '~' ? byte : '.';
    }
    out << fmt::format("{:<50} | {}\n", hex, text);
  }
}

void ShowImage(std::string_view title, const TableSchema& schema, std::span<const Value> image,
               const RecordDisplay& display, std::ostream& out) {
  if (image.empty()) {
    return;
  }
  out << title << " Image:\n";
  if (display.detail == Detail::kOff) {
    out << ' ' << ImageOnOneLine(schema, image, display.value_bytes) << '\n';
    return;
  }
  for (std::size_t i = 0; i < image.size(); ++i) {
    if (image[i].IsAbsent()) {
      continue;
    }
    out << fmt::format("Column {0} (0x{0:04x}), Length {1} (0x{1:04x}). {2} = {3}\n", i,
                       image[i].Text().size(), Printable(schema.columns[i].name),
                       ShownValue(image[i], display.value_bytes));
    if (display.detail == Detail::kData) {
      ShowHex(image[i].Text().substr(0, display.value_bytes), out);
    }
  }
}

void ShowDdl(const Ddl& ddl, const RecordDisplay& display, std::ostream& out) {
  out << "Statement:\n " << ShownValue(Value(ddl.statement), display.value_bytes) << '\n';
  if (display.detail != Detail::kOff) {
    for (const std::string& change : DescribeSchemaChanges(ddl)) {
      out << "Change: " << Printable(change) << '\n';
    }
  }
}

std::string ChangedTable(const TrailChange& change) {
  return Printable(ToString(change.schema->table.name)) +
         (change.partition.empty() ? "" : " partition " + Printable(change.partition));
}

}  // namespace

void ShowRecord(const TrailChange& change, const RecordDisplay& display, std::ostream& out) {
  const TableSchema& schema = *change.schema;
  out << '\n';
  if (display.header) {
    ShowRecordHeader(change, out);
  }
  out << fmt::format("{} {:<20} Len {:5} RBA {}\nName: {}\n", RecordTime(change),
                     ToString(change.kind), BytesOfValues(change), change.position.offset,
                     ChangedTable(change));
  ShowImage("Before", schema, change.before, display, out);
  ShowImage("After ", schema, change.after, display, out);
  if (change.ddl != nullptr) {
    ShowDdl(*change.ddl, display, out);
  }
  if (display.own_tokens) {
    out << fmt::format("GGS tokens:\n LOGCSN : {}\n TRANID : {}\n", change.transaction.csn,
                       change.transaction.transaction_id);
    if (!change.user.empty()) {
      out << " USERNAME : " << Printable(change.user) << '\n';
    }
    if (!change.via.empty()) {
      out << " VIA : " << Printable(change.via) << '\n';
    }
  }
  if (display.user_tokens && !change.tokens.empty()) {
    out << "User tokens:\n";
    for (std::size_t i = 0; i < change.tokens.size(); ++i) {
      out << ' ' << Printable(schema.token_names[i]) << " : "
          << ShownValue(change.tokens[i], display.value_bytes) << '\n';
    }
  }
}

void ShowRecordLine(const TrailChange& change, std::ostream& out) {
  const auto whole = [&](std::span<const Value> image) {
    return ImageOnOneLine(*change.schema, image, std::string_view::npos);
  };
  out << fmt::format("{}  CSN {}  Seq {} RBA {}  {} {}",
                     LocalTimeText(change.transaction.commit_time, kPreciseTime),
                     change.transaction.csn, change.position.sequence, change.position.offset,
                     ToString(change.kind), ChangedTable(change));
  if (change.ddl != nullptr) {
    out << "  " << Printable(OnOneLine(change.ddl->statement));
  }
  if (!change.before.empty()) {
    out << "  before (" << whole(change.before) << ')';
  }
  if (!change.after.empty()) {
    out << "  after (" << whole(change.after) << ')';
  }
  out << '\n';
}

void ShowFileHeader(const TrailFileHeader& header, std::ostream& out) {
  std::string encryption = "none";
  if (header.encryption) {
    const std::string& key = header.encryption->key_name;
    encryption = key.empty() ? "with the master key" : "with key " + Printable(key);
  }
  out << fmt::format(
      "\nFileHeader\n Trail id      : {}\n Sequence      : {}\n Writer id     : {}\n"
      " Previous size : {}\n After CSN     : {}\n Encryption    : {}\n",
      Printable(header.trail_id), header.sequence, Printable(header.writer_id),
      header.previous_file_bytes, header.source_position.csn, encryption);
}

}  // namespace trailgate
