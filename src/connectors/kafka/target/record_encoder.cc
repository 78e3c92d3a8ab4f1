#include "connectors/kafka/target/record_encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "connectors/json/text.h"
#include "connectors/kafka/target/record.h"
#include "connectors/kafka/target/topic_rules.h"
#include "connectors/publish/encoder.h"

namespace trailgate::kafka {
namespace {

using Header = RecordHead::Header;

std::vector<std::string> DescribeRecords(const publish::Batch& batch) {
  std::vector<std::string> lines;
  for (std::string_view bytes = batch.bytes; !bytes.empty();) {
    const TopicRecord record = TakeRecord(bytes);
    lines.push_back(OnOneLine(fmt::format(
        "{} {} {}", batch.contents.tables[record.head.table].topic,
        record.key.empty() ? "null" : record.key, record.value.empty() ? "null" : record.value)));
  }
  return lines;
}

std::string CheckedTopic(const TableName& table, const TargetSettings& settings) {
  std::string topic = settings.topic.TopicFor(table);
  CheckTopicName(topic, settings.url.where);
  return topic;
}

// Writes one record at the end of a batch: its key, its value and its header, in that order.
class Frame {
 public:
  Frame(std::string& out, RecordHead head) : out_(out), start_(out.size()), head_(head) {
    out.append(sizeof(RecordHead), '\0');
  }

  [[nodiscard]] std::size_t Size() const { return out_.size() - start_ - sizeof(RecordHead); }

  void EndKey() { head_.key_bytes = Rest(); }
  void EndValue() { head_.value_bytes = Rest(); }

  void End() {
    head_.header_bytes = Rest();
    std::memcpy(&out_[start_], &head_, sizeof(RecordHead));
  }

 private:
  [[nodiscard]] std::uint32_t Rest() const {
    return static_cast<std::uint32_t>(Size()) - head_.key_bytes - head_.value_bytes;
  }

  std::string& out_;
  std::size_t start_;
  RecordHead head_;
};

class TopicEncoder : public publish::Encoder {
 public:
  TopicEncoder(const PublishedTable& table, const TargetSettings& settings, std::size_t most_bytes)
      : Encoder(table, settings.format, CheckedTopic(table.name, settings), DescribeRecords),
        settings_(settings),
        most_bytes_(most_bytes) {
    for (const NameTemplate::Part& part : settings.key.For(table.name)) {
      AddKeyPart(part);
    }
    if (Debezium() != nullptr) {
      key_columns_.insert(key_columns_.end(), table.key.begin(), table.key.end());
    }
  }

 private:
  // Text, and then a column's value if there is one.
  struct KeyPart {
    std::string text;
    std::optional<std::size_t> column;
  };

  void AddKeyPart(const NameTemplate::Part& part) {
    using enum NameTemplate::Part::Kind;
    if (part.kind == kText) {
      key_parts_.push_back({part.text});
    } else if (part.kind == kColumn) {
      AddKeyColumn("", ColumnCalled(part.text));
    } else if (Table().key.empty()) {
      key_parts_.push_back({json::FullName(Table().name)});
    } else {
      for (const std::size_t column : Table().key) {
        AddKeyColumn(column == Table().key.front() ? "" : "_", column);
      }
    }
  }

  void AddKeyColumn(std::string before, std::size_t column) {
    key_parts_.push_back({std::move(before), column});
    key_columns_.push_back(column);
  }

  [[nodiscard]] std::size_t ColumnCalled(const std::string& name) const {
    const std::vector<Column>& columns = Table().columns;
    auto found = std::ranges::find(columns, name, &Column::name);
    if (found == columns.end()) {
      found = std::ranges::find_if(
          columns, [&](const Column& column) { return EqualsIgnoreCase(column.name, name); });
    }
    if (found == columns.end()) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("the key needs column {}, which {} does not have", name,
                              ToString(Table().name)),
                  "give the table that column with COLMAP, or give it a Replicat of its own",
                  settings_.url.where);
    }
    return static_cast<std::size_t>(found - columns.begin());
  }

  void Add(const PublishedChange& change, std::size_t table, std::string& out) override {
    table_index_ = static_cast<std::uint32_t>(table);
    if (!change.operation) {
      AddTruncate(change, out);
      return;
    }
    RequireKey(change);
    const bool is_whole = std::ranges::none_of(change.after, &Value::IsAbsent);
    if (settings_.compacted && !is_whole) {
      throw RefusedChange(
          "the source did not log all of the row, and compaction would keep only this part of it",
          AllColumnsRemedy(), "55000");
    }
    // Only an update can carry over the values that GoldenGate's format has no placeholder for.
    if (Alters(change, key_columns_) && (is_whole || Debezium() != nullptr)) {
      AddRow(AsDelete(change), Header::kNewKey, change.after, out);
      AddRow(AsInsert(change), Header::kOldKey, change.before, out);
    } else {
      AddRow(change, Header::kNone, {}, out);
    }
  }

  void RequireKey(const PublishedChange& change) const {
    if (settings_.compacted && Table().key.empty()) {
      throw RefusedChange("its table has no key, so compaction would drop its rows",
                          "name a key with KEYCOLS", "55000");
    }
    for (const std::size_t column : key_columns_) {
      // The source's own key is as it was, unless the old row is logged.
      const bool lacks_old = change.before.empty()
                                 ? change.operation == Operation::kUpdate &&
                                       std::ranges::count(Table().key, column) == 0
                                 : change.before[column].IsAbsent();
      if (lacks_old || (!change.after.empty() && change.after[column].IsAbsent())) {
        throw RefusedChange(fmt::format("its key needs column {}, which the source did not log",
                                        Table().columns[column].name),
                            AllColumnsRemedy(), "55000");
      }
    }
  }

  [[nodiscard]] std::string AllColumnsRemedy() const {
    return fmt::format("run ADD TRANDATA {} ALLCOLS for later changes", ToString(Table().source));
  }

  // `other` is the row on the other side of a change of key.
  void AddRow(const PublishedChange& change, Header header, std::span<const Value> other,
              std::string& out) {
    const bool deletes = change.operation == Operation::kDelete;
    const std::span<const Value> image = deletes ? change.before : change.after;
    header = Debezium() == nullptr ? Header::kNone : header;
    Frame frame(out, {.table = table_index_, .header = header});
    AppendKey(out, image);
    frame.EndKey();
    AppendMessage(out, change);
    frame.EndValue();
    if (header != Header::kNone) {
      AppendKey(out, other);
    }
    Close(frame);
    if (deletes && settings_.tombstones && !Table().key.empty()) {
      Frame tombstone(out, {.table = table_index_, .header = Header::kPosition});
      AppendKey(out, image);
      tombstone.EndKey();
      out += Position();
      Close(tombstone);
    }
  }

  // A compacted topic takes nothing without a key.
  void AddTruncate(const PublishedChange& change, std::string& out) {
    Frame frame(out, {.table = table_index_, .to_every_partition = true});
    if (Debezium() == nullptr) {
      out += json::FullName(Table().name);
    } else if (settings_.compacted) {
      out += fmt::format(R"({{"schema":null,"payload":{}}})",
                         json::String(json::FullName(Table().name)));
    }
    frame.EndKey();
    AppendMessage(out, change);
    frame.EndValue();
    Close(frame);
  }

  void AppendKey(std::string& out, std::span<const Value> image) const {
    if (settings_.key.IsEmpty() && !Table().key.empty()) {
      Debezium()->AppendKey(out, image);
    }
    for (const KeyPart& part : key_parts_) {
      out += part.text;
      if (part.column) {
        AppendKeyValue(out, image[*part.column]);
      }
    }
  }

  // Under compaction, a_b and c must not make the same key as a and b_c.
  void AppendKeyValue(std::string& out, const Value& value) const {
    if (!settings_.compacted) {
      out += value.Text();
      return;
    }
    if (value.Text().empty()) {
      out += value.IsNull() ? "\\N" : "\\E";
    }
    for (const char letter : value.Text()) {
      if (letter == '\\' || (letter == '_' && key_columns_.size() > 1)) {
        out += '\\';
      }
      out += letter;
    }
  }

  void Close(Frame& frame) const {
    if (frame.Size() + kFramingBytes > most_bytes_) {
      throw RefusedChange(
          fmt::format("its message has {} bytes, and the limit is {}", frame.Size() + kFramingBytes,
                      most_bytes_),
          "raise the topic's max.message.bytes and the client property message.max.bytes; or "
          "leave the large column out with a COLMAP",
          "54000");
    }
    frame.End();
  }

  TargetSettings settings_;
  std::size_t most_bytes_;
  std::vector<KeyPart> key_parts_;
  // A change of any of these moves a row to another key.
  std::vector<std::size_t> key_columns_;
  std::uint32_t table_index_ = 0;
};

}  // namespace

std::unique_ptr<ChangeEncoder> MakeRecordEncoder(const PublishedTable& table,
                                                 const TargetSettings& settings,
                                                 std::size_t most_bytes) {
  return std::make_unique<TopicEncoder>(table, settings, most_bytes);
}

}  // namespace trailgate::kafka
