#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "connectors/json/connect_value.h"
#include "connectors/json/envelope.h"
#include "connectors/json/text.h"

namespace trailgate::json {
namespace {

constexpr std::string_view kSourceSchema =
    R"({"type":"struct","fields":[{"type":"string","optional":false,"field":"version"},)"
    R"({"type":"string","optional":false,"field":"connector"},)"
    R"({"type":"string","optional":false,"field":"name"},)"
    R"({"type":"string","optional":false,"field":"db"},)"
    R"({"type":"string","optional":false,"field":"schema"},)"
    R"({"type":"string","optional":false,"field":"table"},)"
    R"({"type":"string","optional":true,"field":"snapshot"},)"
    R"({"type":"int64","optional":false,"field":"ts_ms"},)"
    R"({"type":"int64","optional":true,"field":"ts_us"},)"
    R"({"type":"int64","optional":true,"field":"txId"},)"
    R"({"type":"int64","optional":true,"field":"lsn"},)"
    R"({"type":"string","optional":false,"field":"pos"}],)"
    R"("optional":false,"name":"trailgate.Source","field":"source"})";

constexpr std::string_view kTrailingSchemas =
    R"({"type":"string","optional":false,"field":"op"},)"
    R"({"type":"int64","optional":true,"field":"ts_ms"},)"
    R"({"type":"struct","fields":[{"type":"string","optional":false,"field":"id"},)"
    R"({"type":"int64","optional":false,"field":"total_order"}],)"
    R"("optional":true,"name":"event.block","field":"transaction"})";

std::int64_t EpochMillis(Timestamp instant) {
  return std::chrono::floor<Milliseconds>(instant).time_since_epoch().count();
}

char OperationLetter(const PublishedChange& change) {
  constexpr std::string_view kLetters = "tcud";
  if (change.is_loaded && change.operation == Operation::kInsert) {
    return 'r';
  }
  return kLetters[change.operation ? static_cast<std::size_t>(*change.operation) : 0];
}

class DebeziumWriter : public DebeziumEnvelope {
 public:
  DebeziumWriter(const PublishedTable& table, const Format& format)
      : key_(table.key), names_transactions_(format.transactions), has_schemas_(format.schemas) {
    fields_.reserve(table.columns.size());
    for (const Column& column : table.columns) {
      const bool in_key = std::ranges::count(key_, fields_.size()) > 0;
      fields_.push_back({column.name, String(column.name) + ':',
                         ConnectTypeOf(column.type, format.quote), !in_key || !has_schemas_});
    }
    const TableName& name = table.name;
    source_ = fmt::format(
        R"(,"source":{{"version":"{}","connector":"trailgate","name":{},"db":{},"schema":{},)"
        R"("table":{},"snapshot":")",
        TRAILGATE_VERSION, String(format.name),
        String(format.database.empty() ? name.schema : format.database), String(name.schema),
        String(name.name));
    if (has_schemas_) {
      MakeSchemas(fmt::format("{}.{}", format.name, FullName(name)));
    }
    value_opening_ += R"({"before":)";
  }

  void Append(std::string& out, const PublishedChange& change, std::string_view position) override {
    out += value_opening_;
    AppendImage(out, change.before, false);
    out += R"(,"after":)";
    AppendImage(out, change.after, true);
    AppendSource(out, change, position);
    out += R"(,"op":")";
    out += OperationLetter(change);
    out += R"(","ts_ms":)";
    AppendInteger(out, EpochMillis(Now()));
    out += R"(,"transaction":)";
    AppendTransaction(out, change);
    out += has_schemas_ ? "}}" : "}";
  }

  void AppendKey(std::string& out, std::span<const Value> image) override {
    out += key_opening_;
    char separator = '{';
    for (const std::size_t index : key_) {
      out += std::exchange(separator, ',');
      AppendField(out, fields_[index], image[index], true);
    }
    out += has_schemas_ ? "}}" : "}";
  }

 private:
  struct Field {
    std::string name;
    // What stands before its value.
    std::string label;
    ConnectType type;
    bool is_optional = true;
  };

  static std::string SchemaOf(const Field& field) {
    return fmt::format(R"({{{},"field":{}}})", SchemaMembers(field.type, field.is_optional),
                       String(field.name));
  }

  void MakeSchemas(const std::string& name) {
    std::vector<std::string> all;
    all.reserve(fields_.size());
    for (const Field& field : fields_) {
      all.push_back(SchemaOf(field));
    }
    std::vector<std::string> key;
    key.reserve(key_.size());
    for (const std::size_t index : key_) {
      key.push_back(all[index]);
    }
    const auto opening = [&](const std::string& fields, const char* suffix) {
      return fmt::format(
          R"({{"schema":{{"type":"struct","fields":[{}],"optional":false,"name":{}}},"payload":)",
          fields, String(name + suffix));
    };
    const std::string row =
        fmt::format(R"("type":"struct","fields":[{}],"optional":true,"name":{})",
                    fmt::join(all, ","), String(name + ".Value"));
    key_opening_ = opening(fmt::to_string(fmt::join(key, ",")), ".Key");
    value_opening_ =
        opening(fmt::format(R"({{{0},"field":"before"}},{{{0},"field":"after"}},{1},{2})", row,
                            kSourceSchema, kTrailingSchemas),
                ".Envelope");
  }

  void AppendImage(std::string& out, std::span<const Value> image, bool is_new) {
    if (image.empty()) {
      out += "null";
      return;
    }
    for (std::size_t index = 0; index < image.size(); ++index) {
      out += index == 0 ? '{' : ',';
      AppendField(out, fields_[index], image[index], is_new);
    }
    out += '}';
  }

  // As in Debezium, an old value that was not logged is null.
  void AppendField(std::string& out, const Field& field, const Value& value, bool is_new) try {
    out += field.label;
    if (value.HasText()) {
      values_.Append(out, field.type, value.Text());
    } else if (value.IsAbsent() && is_new) {
      ConnectValueWriter::AppendUnavailable(out, field.type);
    } else if (field.is_optional) {
      out += "null";
    } else {
      throw RefusedChange("is NULL, which the schema of a key does not allow",
                          "name other KEYCOLS, or add schemas=false to the target's URL", "23502");
    }
  } catch (const RefusedChange& refusal) {
    throw InColumn(refusal, field.name);
  }

  void AppendSource(std::string& out, const PublishedChange& change,
                    std::string_view position) const {
    const BeginRecord& transaction = change.transaction;
    out += source_;
    out += change.is_loaded ? R"(true","ts_ms":)" : R"(false","ts_ms":)";
    AppendInteger(out, EpochMillis(transaction.commit_time));
    out += R"(,"ts_us":)";
    AppendInteger(out, transaction.commit_time.time_since_epoch().count());
    out += R"(,"txId":)";
    AppendUnsigned(out, transaction.transaction_id);
    out += R"(,"lsn":)";
    AppendUnsigned(out, transaction.csn);
    out += R"(,"pos":")";
    out += position;
    out += "\"}";
  }

  void AppendTransaction(std::string& out, const PublishedChange& change) const {
    if (!names_transactions_ || change.is_loaded) {
      out += "null";
      return;
    }
    out += R"({"id":")";
    AppendUnsigned(out, change.transaction.transaction_id);
    out += ':';
    AppendUnsigned(out, change.transaction.csn);
    out += R"(","total_order":)";
    AppendUnsigned(out, change.ordinal);
    out += '}';
  }

  std::vector<std::size_t> key_;
  bool names_transactions_;
  bool has_schemas_;
  std::vector<Field> fields_;
  std::string key_opening_;
  std::string value_opening_;
  std::string source_;
  ConnectValueWriter values_;
};

}  // namespace

std::unique_ptr<DebeziumEnvelope> MakeDebeziumEnvelope(const PublishedTable& table,
                                                       const Format& format) {
  return std::make_unique<DebeziumWriter>(table, format);
}

}  // namespace trailgate::json
