#include <absl/time/time.h>
#include <fmt/format.h>

#include <utility>
#include <vector>

#include "base/digits.h"
#include "connectors/json/envelope.h"
#include "connectors/json/text.h"
#include "model/marked_value.h"

namespace trailgate::json {
namespace {

constexpr std::size_t kInstantDecimals = 6;

// Writes a message up to its position. Most have their instants in the same seconds as the one
// before, so it keeps that text and fills in the rest.
class HeadWriter {
 public:
  explicit HeadWriter(const TableName& table)
      : opening_(fmt::format(R"({{"table":{},"op_type":")", String(FullName(table)))) {}

  void Append(std::string& out, char operation, Timestamp committed, Timestamp now) {
    const Seconds seconds(std::chrono::floor<std::chrono::seconds>(committed),
                          std::chrono::floor<std::chrono::seconds>(now));
    if (seconds != seconds_ || text_.empty()) {
      MakeText(seconds);
    }
    const std::size_t start = out.size();
    out += text_;
    char* const head = &out[start];
    head[opening_.size()] = operation;
    WriteDigits(head + committed_at_, (committed - seconds.first).count(), kInstantDecimals);
    WriteDigits(head + now_at_, (now - seconds.second).count(), kInstantDecimals);
  }

 private:
  using Seconds = std::pair<std::chrono::sys_seconds, std::chrono::sys_seconds>;

  void MakeText(const Seconds& seconds) {
    seconds_ = seconds;
    text_ = opening_ + ' ';
    committed_at_ = AddInstant(R"(","op_ts":"%E4Y-%m-%d %H:%M:%S.)", seconds.first);
    now_at_ = AddInstant(R"(","current_ts":"%E4Y-%m-%dT%H:%M:%S.)", seconds.second);
    text_ += R"(","pos":")";
  }

  // In UTC. Returns the place of its decimals.
  std::size_t AddInstant(const char* pattern, std::chrono::sys_seconds second) {
    text_ += absl::FormatTime(pattern, absl::FromUnixSeconds(second.time_since_epoch().count()),
                              absl::UTCTimeZone());
    text_.append(kInstantDecimals, '0');
    return text_.size() - kInstantDecimals;
  }

  std::string opening_;
  Seconds seconds_;
  std::string text_;
  std::size_t committed_at_ = 0;
  std::size_t now_at_ = 0;
};

std::string LabelOf(std::string_view name) {
  return fmt::format(",{}:", String(name));
}

class GoldenGateEnvelope : public Envelope {
 public:
  GoldenGateEnvelope(const PublishedTable& table, const Format& format)
      : quote_(format.quote), has_tokens_(format.tokens || format.transactions), head_(table.name) {
    fields_.reserve(table.columns.size());
    for (const Column& column : table.columns) {
      fields_.push_back(
          {column.name, LabelOf(column.name), column.type.logical, column.type.loose});
    }
    tokens_.reserve(table.token_names.size());
    for (const std::string& name : table.token_names) {
      tokens_.push_back({name, LabelOf(name)});
    }
    if (format.primary_keys) {
      std::vector<std::string> names;
      names.reserve(table.key.size());
      for (const std::size_t index : table.key) {
        names.push_back(String(table.columns[index].name));
      }
      after_position_ += fmt::format(R"(,"primary_keys":[{}])", fmt::join(names, ","));
    }
  }

  void Append(std::string& out, const PublishedChange& change, std::string_view position) override {
    constexpr std::string_view kLetters = "TIUD";
    const char letter =
        kLetters[change.operation ? static_cast<std::size_t>(*change.operation) : 0];
    head_.Append(out, letter, change.transaction.commit_time, Now());
    out += position;
    out += after_position_;
    if (has_tokens_) {
      AppendTokens(out, change);
    }
    if (change.operation == Operation::kUpdate || change.operation == Operation::kDelete) {
      out += R"(,"before":)";
      AppendImage(out, change.before);
    }
    if (change.operation == Operation::kUpdate || change.operation == Operation::kInsert) {
      out += R"(,"after":)";
      AppendImage(out, change.after);
    }
    out += '}';
  }

 private:
  struct Field {
    std::string name;
    // What stands before its value.
    std::string label;
    LogicalType type = LogicalType::kText;
    bool is_loose = false;
  };

  // L and 6 are GoldenGate's names for the CSN and the transaction's id.
  void AppendTokens(std::string& out, const PublishedChange& change) const {
    out += R"(,"tokens":{"L":")";
    AppendUnsigned(out, change.transaction.csn);
    out += R"(","6":")";
    AppendUnsigned(out, change.transaction.transaction_id);
    out += '"';
    for (std::size_t index = 0; index < change.tokens.size(); ++index) {
      if (!change.tokens[index].IsAbsent()) {
        AppendField(out, tokens_.at(index), change.tokens[index]);
      }
    }
    out += '}';
  }

  void AppendImage(std::string& out, std::span<const Value> image) const {
    const std::size_t start = out.size();
    for (std::size_t index = 0; index < image.size(); ++index) {
      if (!image[index].IsAbsent()) {
        AppendField(out, fields_[index], image[index]);
      }
    }
    out += out.size() == start ? "{}" : "}";
    // It takes the place of the first field's comma.
    out[start] = '{';
  }

  void AppendField(std::string& out, const Field& field, const Value& value) const try {
    out += field.label;
    if (value.IsNull()) {
      out += "null";
    } else if (const auto marked = field.is_loose ? ReadMark(value.Text()) : std::nullopt) {
      AppendText(out, marked->type, marked->text);
    } else {
      AppendText(out, field.type, value.Text());
    }
  } catch (const RefusedChange& refusal) {
    throw InColumn(refusal, field.name);
  }

  void AppendText(std::string& out, LogicalType type, std::string_view text) const {
    if (type == LogicalType::kBoolean) {
      out += text == "t" ? "true" : "false";
    } else if (type == LogicalType::kBinary) {
      AppendBinary(out, text);
    } else if (IsBareNumber(type)) {
      AppendNumber(out, text);
    } else {
      AppendString(out, text);
    }
  }

  [[nodiscard]] bool IsBareNumber(LogicalType type) const {
    switch (type) {
      case LogicalType::kDecimal:
        return quote_ == Format::Quote::kNothing;
      case LogicalType::kInteger:
      case LogicalType::kAny:
        return quote_ != Format::Quote::kNumbers;
      case LogicalType::kFloat32:
      case LogicalType::kFloat64:
        return true;
      default:
        return false;
    }
  }

  Format::Quote quote_;
  bool has_tokens_;
  HeadWriter head_;
  std::string after_position_ = "\"";
  std::vector<Field> fields_;
  std::vector<Field> tokens_;
};

}  // namespace

std::unique_ptr<Envelope> MakeGoldenGateEnvelope(const PublishedTable& table,
                                                 const Format& format) {
  return std::make_unique<GoldenGateEnvelope>(table, format);
}

}  // namespace trailgate::json
