#include "trail/record_decoder.h"

#include "trail/ddl_format.h"

namespace trailgate::trail {
namespace {

Timestamp ReadTime(ByteReader& in) {
  return Timestamp(std::chrono::microseconds(static_cast<std::int64_t>(in.Varint())));
}

std::span<const Value> ReadImage(ByteReader& in, std::size_t width, Storage& storage) {
  const std::size_t count = in.Count();
  if (count == 0) {
    return {};
  }
  if (count != width) {
    ThrowMalformed();
  }
  const std::span<Value> image = storage.AllocateArray<Value>(count);
  for (Value& value : image) {
    const std::uint64_t mark = in.Varint();
    if (mark >= kFirstTextMark) {
      value = Value(in.Bytes(mark - kFirstTextMark));
    } else if (mark == kNullMark) {
      value = Value::Null();
    }
  }
  return image;
}

DdlRecord ReadDdl(std::string_view body, Storage& storage) {
  const auto ddl = std::make_shared<const Ddl>(DecodeDdl(body));
  storage.Keep(ddl, sizeof(Ddl) + body.size() + (ddl->changes.size() * sizeof(SchemaChange)));
  return {ddl.get()};
}

}  // namespace

void RecordDecoder::Learn(std::string_view body) {
  ByteReader in(body);
  const std::uint64_t id = in.Varint();
  const TableSchema* const schema = context_.schemas.Intern(in.Rest());
  if (id == schemas_.size()) {
    schemas_.push_back({schema, context_.leave_encoded && context_.leave_encoded(*schema)});
  } else if (id > schemas_.size() || schemas_[id].schema != schema) {
    ThrowMalformed();
  }
}

void RecordDecoder::Decode(const Frame& frame, const TrailPosition& end, RecordBatch& batch) {
  ByteReader in(frame.body);
  const auto add = [&](const auto& record) {
    in.SkipTaggedFields();
    batch.records.emplace_back(record);
  };
  switch (frame.type) {
    case RecordType::kRow:
      AddRow(in, batch);
      return;
    case RecordType::kBegin:
      add(BeginRecord{
          .csn = in.Varint(), .commit_time = ReadTime(in), .transaction_id = in.Varint()});
      return;
    case RecordType::kCommit:
      add(CommitRecord{.csn = in.Varint(), .resume_token = in.String(), .trail_end = end});
      return;
    case RecordType::kHeartbeat:
      add(HeartbeatRecord{
          .csn = in.Varint(), .resume_token = in.String(), .time = ReadTime(in), .trail_end = end});
      return;
    case RecordType::kTruncate:
      add(ReadTruncate(in, batch.storage));
      return;
    case RecordType::kDdl:
      batch.records.emplace_back(ReadDdl(frame.body, batch.storage));
      return;
    case RecordType::kSchema:
      Learn(frame.body);
      return;
  }
  throw UnknownFeature("record type", static_cast<std::uint8_t>(frame.type));
}

const RecordDecoder::Table& RecordDecoder::ReadSchemaId(ByteReader& in) const {
  const std::uint64_t id = in.Varint();
  if (id >= schemas_.size()) {
    ThrowMalformed();
  }
  return schemas_[id];
}

void RecordDecoder::AddRow(ByteReader& in, RecordBatch& batch) const {
  const std::uint64_t operation = in.Varint();
  if (operation < static_cast<std::uint8_t>(Operation::kInsert) ||
      operation > static_cast<std::uint8_t>(Operation::kDelete)) {
    throw UnknownFeature("row operation", operation);
  }
  const Table& table = ReadSchemaId(in);
  std::span<const Value> before;
  std::span<const Value> after;
  std::span<const Value> tokens;
  IfMissing if_missing = IfMissing::kRefuse;
  std::string_view user;
  std::string_view via;
  std::string_view encoded;
  if (table.stays_encoded && !in.Rest().empty()) {
    encoded = in.Bytes(in.Rest().size());
  } else {
    before = ReadImage(in, table.schema->columns.size(), batch.storage);
    after = ReadImage(in, table.schema->columns.size(), batch.storage);
  }
  in.ReadTaggedFields([&](std::uint64_t tag, ByteReader field) {
    if (tag == kIfMissingTag) {
      if_missing =
          ReadChoice(field, "rule for a missing row", IfMissing::kRefuse, IfMissing::kInsert);
    } else if (tag == kTokensTag) {
      tokens = ReadImage(field, table.schema->token_names.size(), batch.storage);
    } else if (tag == kUserTag) {
      user = field.Rest();
    } else if (tag == kViaTag) {
      via = field.Rest();
    }
    return tag == kIfMissingTag || tag == kTokensTag || tag == kUserTag || tag == kViaTag;
  });
  // Copying the record would take as long as decoding it.
  batch.records.emplace_back(std::in_place_type<RowRecord>, static_cast<Operation>(operation),
                             table.schema, before, after, tokens, if_missing, user, via, encoded);
}

TruncateRecord RecordDecoder::ReadTruncate(ByteReader& in, Storage& storage) const {
  const std::span<TruncatedTable> tables = storage.AllocateArray<TruncatedTable>(in.Count());
  for (TruncatedTable& table : tables) {
    table.schema = ReadSchemaId(in).schema;
    table.partition = in.String();
    table.partition_bounds = in.String();
  }
  in.ReadTaggedFields([&](std::uint64_t tag, ByteReader field) {
    if (tag == kTokensTag) {
      for (TruncatedTable& table : tables) {
        table.tokens = ReadImage(field, table.schema->token_names.size(), storage);
      }
    } else if (tag == kUserTag || tag == kViaTag) {
      for (TruncatedTable& table : tables) {
        (tag == kUserTag ? table.user : table.via) = field.String();
      }
    }
    return tag == kTokensTag || tag == kUserTag || tag == kViaTag || tag == kEmptiesNothingTag;
  });
  return {tables};
}

}  // namespace trailgate::trail
