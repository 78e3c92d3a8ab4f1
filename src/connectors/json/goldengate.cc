#include <absl/time/time.h>
#include <fmt/format.h>

#include <vector>

#include "connectors/json/envelope.h"
#include "connectors/json/text.h"
#include "model/marked_value.h"

namespace trailgate::json {
namespace {

constexpr std::size_t kInstantDecimals = 6;

// Writes instants in UTC. Most lie in the same second as the one before.
class InstantWriter {
 public:
  // `pattern` is for the whole seconds, with any text that is to stand before them.
  explicit InstantWriter(const char* pattern) : pattern_(pattern) {}

  void Append(std::string& out, Timestamp instant) {
    const auto second = std::chrono::floor<std::chrono::seconds>(instant);
    if (second != second_ || text_.empty()) {
      second_ = second;
      text_ = absl::FormatTime(pattern_, absl::FromUnixSeconds(second.time_since_epoch().count()),
                               absl::UTCTimeZone());
      text_ += '.' + std::string(kInstantDecimals, '0');
    }
    out += text_;
    WriteDigits(std::span(out).last(kInstantDecimals), (instant - second).count());
  }

 private:
  const char* pattern_;
  std::chrono::sys_seconds second_;
  std::string text_;
};

std::string LabelOf(std::string_view name) {
  return fmt::format(",{}:", String(name));
}

class GoldenGateEnvelope : public Envelope {
 public:
  GoldenGateEnvelope(const PublishedTable& table, const Format& format)
      : quote_(format.quote),
        has_tokens_(format.tokens || format.transactions),
        opening_(fmt::format(R"({{"table":{},"op_type":")", String(FullName(table.name)))) {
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
    out += opening_;
    out += kLetters[change.operation ? static_cast<std::size_t>(*change.operation) : 0];
    committed_.Append(out, change.transaction.commit_time);
    formatted_.Append(out, Now());
    out += R"(","pos":")";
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
  std::string opening_;
  std::string after_position_ = "\"";
  std::vector<Field> fields_;
  std::vector<Field> tokens_;
  InstantWriter committed_{R"(","op_ts":"%E4Y-%m-%d %H:%M:%S)"};
  InstantWriter formatted_{R"(","current_ts":"%E4Y-%m-%dT%H:%M:%S)"};
};

}  // namespace

std::unique_ptr<Envelope> MakeGoldenGateEnvelope(const PublishedTable& table,
                                                 const Format& format) {
  return std::make_unique<GoldenGateEnvelope>(table, format);
}

}  // namespace trailgate::json
