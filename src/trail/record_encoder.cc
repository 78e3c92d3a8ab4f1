#include "trail/record_encoder.h"

#include <algorithm>
#include <stdexcept>

#include "trail/ddl_format.h"
#include "trail/schema_format.h"

namespace trailgate::trail {
namespace {

void PutTime(auto& out, Timestamp time) {
  out.Varint(static_cast<std::uint64_t>(time.time_since_epoch().count()));
}

void PutImage(auto& out, std::span<const Value> image) {
  out.Varint(image.size());
  for (const Value& value : image) {
    if (value.HasText()) {
      out.Varint(kFirstTextMark + value.Text().size());
      out.Bytes(value.Text());
    } else {
      out.Varint(value.IsNull() ? kNullMark : kAbsentMark);
    }
  }
}

void PutRowContents(auto& out, const RowRecord& row) {
  PutImage(out, row.before);
  PutImage(out, row.after);
  if (row.if_missing != IfMissing::kRefuse) {
    PutTaggedField(out, kIfMissingTag,
                   [&](auto& field) { field.Varint(static_cast<std::uint8_t>(row.if_missing)); });
  }
  if (!row.tokens.empty()) {
    PutTaggedField(out, kTokensTag, [&](auto& field) { PutImage(field, row.tokens); });
  }
  if (!row.user.empty()) {
    PutTaggedField(out, kUserTag, [&](auto& field) { field.Bytes(row.user); });
  }
  if (!row.via.empty()) {
    PutTaggedField(out, kViaTag, [&](auto& field) { field.Bytes(row.via); });
  }
}

void PutTruncateFields(auto& out, std::span<const TruncatedTable> tables) {
  PutFlagField(out, kEmptiesNothingTag,
               !tables.empty() && tables.front().schema->load != TableSchema::Load::kNone);
  if (std::ranges::any_of(tables, [](const auto& table) { return !table.tokens.empty(); })) {
    PutTaggedField(out, kTokensTag, [&](auto& field) {
      for (const TruncatedTable& table : tables) {
        PutImage(field, table.tokens);
      }
    });
  }
  const auto put_texts = [&](std::uint64_t tag, std::string_view TruncatedTable::*text) {
    if (std::ranges::any_of(tables, [&](const auto& table) { return !(table.*text).empty(); })) {
      PutTaggedField(out, tag, [&](auto& field) {
        for (const TruncatedTable& table : tables) {
          PutString(field, table.*text);
        }
      });
    }
  };
  put_texts(kUserTag, &TruncatedTable::user);
  put_texts(kViaTag, &TruncatedTable::via);
}

void CheckTokens(const TableSchema& schema, std::span<const Value> tokens) {
  if (!tokens.empty() && tokens.size() != schema.token_names.size()) {
    throw std::logic_error("a change does not have the tokens of its table");
  }
}

}  // namespace

// Measuring first lets a row be copied just once, straight into its block.
void RecordEncoder::Put(RecordType type, const auto& put_body) {
  ByteCounter counter;
  put_body(counter);
  const std::size_t body_bytes = counter.Size();
  counter.Varint(body_bytes);

  const std::size_t size = sizeof(type) + counter.Size();
  ByteWriter out(blocks_.Reserve(size));
  out.Fixed(static_cast<std::uint8_t>(type));
  out.Varint(body_bytes);
  put_body(out);
  blocks_.Added(type, size);
}

void RecordEncoder::Add(const BeginRecord& begin) {
  Put(RecordType::kBegin, [&](auto& out) {
    out.Varint(begin.csn);
    PutTime(out, begin.commit_time);
    out.Varint(begin.transaction_id);
  });
}

void RecordEncoder::Add(const RowRecord& row) {
  for (const std::size_t width : {row.before.size(), row.after.size()}) {
    if (width != 0 && width != row.schema->columns.size()) {
      throw std::logic_error("a row does not have the columns of its table");
    }
  }
  CheckTokens(*row.schema, row.tokens);
  const std::uint64_t schema_id = SchemaId(row.schema);
  Put(RecordType::kRow, [&](auto& out) {
    out.Varint(static_cast<std::uint8_t>(row.operation));
    out.Varint(schema_id);
    if (row.encoded.empty()) {
      PutRowContents(out, row);
    } else {
      out.Bytes(row.encoded);
    }
  });
}

void RecordEncoder::Add(const TruncateRecord& truncate) {
  std::vector<std::uint64_t> ids;
  for (const TruncatedTable& table : truncate.tables) {
    CheckTokens(*table.schema, table.tokens);
    ids.push_back(SchemaId(table.schema));
  }
  Put(RecordType::kTruncate, [&](auto& out) {
    out.Varint(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      out.Varint(ids[i]);
      PutString(out, truncate.tables[i].partition);
      PutString(out, truncate.tables[i].partition_bounds);
    }
    PutTruncateFields(out, truncate.tables);
  });
}

void RecordEncoder::Add(const DdlRecord& change) {
  const std::string encoded = EncodeDdl(*change.ddl);
  Put(RecordType::kDdl, [&](auto& out) { out.Bytes(encoded); });
}

void RecordEncoder::Add(const CommitRecord& commit) {
  Put(RecordType::kCommit, [&](auto& out) {
    out.Varint(commit.csn);
    PutString(out, commit.resume_token);
  });
}

void RecordEncoder::Add(const HeartbeatRecord& heartbeat) {
  Put(RecordType::kHeartbeat, [&](auto& out) {
    out.Varint(heartbeat.csn);
    PutString(out, heartbeat.resume_token);
    PutTime(out, heartbeat.time);
  });
}

std::uint64_t RecordEncoder::SchemaId(const TableSchema* schema) {
  const auto [entry, is_new] = schema_ids_.try_emplace(schema, schemas_.size());
  const std::uint64_t id = entry->second;
  if (is_new) {
    schemas_.push_back(schema->shared_from_this());
    const std::string definition = EncodeSchema(*schema);
    Put(RecordType::kSchema, [&](auto& out) {
      out.Varint(id);
      out.Bytes(definition);
    });
  }
  return id;
}

}  // namespace trailgate::trail
