#include "connectors/postgres/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace trailgate::postgres {
namespace {

Error Unexpected(const std::string& what) {
  return {ErrorCode::kDamaged, "PostgreSQL sent " + what,
          "nothing was skipped; check that the source is PostgreSQL 11 to 18"};
}

std::span<Value> DecodeImage(MessageReader& reader, const TableSchema& schema, Storage& storage) {
  const std::size_t count = reader.Integer<std::uint16_t>();
  const std::vector<Column>& columns = schema.columns;
  if (count > columns.size() || (count < columns.size() && !columns[count].never_logged)) {
    throw Unexpected(
        fmt::format("a row of {} with {} columns", ToString(schema.table.name), count));
  }
  const std::span<Value> image = storage.AllocateArray<Value>(columns.size());
  for (Value& value : image.first(count)) {
    const char kind = reader.Tag();
    if (kind == 't') {
      value = Value(reader.Bytes(reader.Integer<std::uint32_t>()));
    } else if (kind == 'n') {
      value = Value::Null();
    } else if (kind != 'u') {
      throw Unexpected(fmt::format("a value of unknown kind {:#x}", kind));
    }
  }
  return image;
}

// In an old row that holds only the key, the other columns arrive as NULLs.
void KeepOnlyKey(std::span<Value> image, const TableSchema& schema) {
  for (std::size_t i = 0; i < image.size(); ++i) {
    if (!schema.columns[i].logs_old_value) {
      image[i] = Value();
    }
  }
}

// A large value that an update left alone is not repeated in the new row, even in the key.
void FillUnchanged(std::span<Value> after, std::span<const Value> before) {
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (after[i].IsAbsent()) {
      after[i] = before[i];
    }
  }
}

}  // namespace

Decoder::Decoder(RelationResolver& resolver, const LogPosition& position, DdlResolver* ddl)
    : resolver_(resolver), ddl_(ddl), position_(position), reported_(position.lsn) {}

void Decoder::Decode(std::string_view message, RecordBatch& batch) {
  MessageReader reader(message);
  const char kind = reader.Tag();
  switch (kind) {
    case 'B':
      DecodeBegin(reader);
      break;
    case 'C':
      DecodeCommit(reader, batch);
      break;
    case 'R':
      DecodeRelation(reader, batch);
      break;
    case 'I':
      DecodeRow(Operation::kInsert, reader, batch);
      break;
    case 'U':
      DecodeRow(Operation::kUpdate, reader, batch);
      break;
    case 'D':
      DecodeRow(Operation::kDelete, reader, batch);
      break;
    case 'T':
      DecodeTruncate(reader, batch);
      break;
    case 'O':  // the transaction's origin
    case 'Y':  // the name of a type, which the catalog also gives
    case 'A':  // some servers abort a streamed transaction that they never streamed
      break;
    default:
      throw Unexpected(fmt::format("a message of unknown kind {:#x}", kind));
  }
}

void Decoder::Reached(Lsn lsn) {
  if (!InTransaction()) {
    position_.lsn = std::max(position_.lsn, lsn);
  }
}

void Decoder::AddHeartbeat(RecordBatch& batch, Timestamp time, bool is_due) {
  if (!InTransaction() && (is_due || position_.lsn > reported_)) {
    batch.records.emplace_back(HeartbeatRecord{
        .csn = position_.lsn - 1, .resume_token = ReportPosition(batch), .time = time});
  }
}

void Decoder::DecodeBegin(MessageReader& reader) {
  if (InTransaction()) {
    throw Unexpected("a transaction inside another");
  }
  mark_.Clear();
  const auto commit_lsn = reader.Integer<Lsn>();
  const std::chrono::microseconds since_epoch(reader.Integer<std::uint64_t>());
  transaction_ = Transaction{.begin = {.csn = commit_lsn,
                                       .commit_time = kEpoch + since_epoch,
                                       .transaction_id = reader.Integer<std::uint32_t>()},
                             .repeated = commit_lsn < position_.lsn};
}

void Decoder::DecodeCommit(MessageReader& reader, RecordBatch& batch) {
  const Transaction transaction = Open();
  reader.Tag();  // flags
  if (reader.Integer<Lsn>() != transaction.begin.csn) {
    throw Unexpected("the commit of another transaction");
  }
  transaction_.reset();
  Reached(reader.Integer<Lsn>());
  if (transaction.announced) {
    batch.records.emplace_back(
        CommitRecord{.csn = transaction.begin.csn, .resume_token = ReportPosition(batch)});
  }
}

void Decoder::DecodeRelation(MessageReader& reader, RecordBatch& batch) {
  Relation relation;
  relation.id = reader.Integer<std::uint32_t>();
  relation.name.schema = reader.String();
  relation.name.name = reader.String();
  relation.logs_whole_rows = reader.Tag() == 'f';
  relation.attributes.resize(reader.Integer<std::uint16_t>());
  for (Relation::Attribute& attribute : relation.attributes) {
    attribute.in_identity = (reader.Integer<std::uint8_t>() & 1U) != 0;
    attribute.name = reader.String();
    attribute.type_id = reader.Integer<std::uint32_t>();
    attribute.type_modifier = static_cast<std::int32_t>(reader.Integer<std::uint32_t>());
  }
  Resolve(relation, batch);
  if (ddl_ == nullptr) {
    return;
  }
  event_logs_.erase(relation.id);
  if (ddl_->CarriesEvents(relation)) {
    event_logs_.insert(relation.id);
  } else if (!Open().repeated && schemas_.at(relation.id) != nullptr) {
    AddDdls(ddl_->ReadCreation(relation, Open().begin), batch);
  }
  relations_[relation.id] = relation;
}

void Decoder::Resolve(const Relation& relation, RecordBatch& batch) {
  std::shared_ptr<const TableSchema>& schema = schemas_[relation.id];
  // Earlier rows of this batch may still point at the version that is being replaced.
  batch.storage.Keep(schema, 0);
  schema = resolver_.Resolve(relation, Open().begin);
  user_logs_.erase(relation.id);
  if (schema == nullptr && resolver_.NamesUsers(relation)) {
    user_logs_.insert(relation.id);
  }
  mark_logs_.erase(relation.id);
  if (schema == nullptr && resolver_.CarriesMarks(relation)) {
    mark_logs_.insert(relation.id);
  }
}

void Decoder::DecodeRow(Operation operation, MessageReader& reader, RecordBatch& batch) {
  const auto relation_id = reader.Integer<std::uint32_t>();
  const TableSchema* const schema = SchemaOf(relation_id, batch);
  if (schema == nullptr && operation == Operation::kInsert) {
    DecodeOwnRow(relation_id, reader, batch);
  }
  if (Open().repeated || schema == nullptr) {
    return;
  }
  std::span<Value> before;
  std::span<Value> after;
  char image_kind = reader.Tag();
  const bool is_delete = operation == Operation::kDelete;
  const bool has_old_row =
      operation != Operation::kInsert && (image_kind == 'K' || image_kind == 'O');
  if (has_old_row) {
    before = DecodeImage(reader, *schema, batch.storage);
    if (image_kind == 'K') {
      KeepOnlyKey(before, *schema);
    }
  }
  if (has_old_row && !is_delete) {
    image_kind = reader.Tag();
  }
  if (is_delete ? !has_old_row : image_kind != 'N') {
    throw Unexpected(fmt::format("a row image of unknown kind {:#x}", image_kind));
  }
  if (!is_delete) {
    after = DecodeImage(reader, *schema, batch.storage);
    FillUnchanged(after, before);
  }
  AddChange<RowRecord>(batch, operation, schema, before, after, std::span<const Value>(),
                       IfMissing::kRefuse, Open().user);
}

// Neither of the first two columns can be NULL. A user's second is the login.
void Decoder::DecodeOwnRow(std::uint32_t relation_id, MessageReader& reader, RecordBatch& batch) {
  if (mark_logs_.contains(relation_id)) {
    reader.Bytes(1 + sizeof(std::uint16_t) +
                 1);  // the image's kind and width, and the value's kind
    mark_.Set(reader.Bytes(reader.Integer<std::uint32_t>()));
    return;
  }
  const bool is_event = event_logs_.contains(relation_id) && !Open().repeated;
  if (!is_event && !user_logs_.contains(relation_id)) {
    return;
  }
  reader.Bytes(1 + sizeof(std::uint16_t));  // the image's kind and width
  std::array<std::string_view, 2> texts;
  for (std::string_view& text : texts) {
    reader.Tag();
    text = reader.Bytes(reader.Integer<std::uint32_t>());
  }
  if (!is_event) {
    Open().user = *users_.emplace(texts[1]).first;
    return;
  }
  DdlResolver::Outcome outcome =
      ddl_->Read(texts[0], ParseLsn(std::string(texts[1])), Open().begin);
  AddDdls(std::move(outcome.changes), batch);
  if (outcome.moves_tables) {
    for (const auto& [id, schema] : std::exchange(schemas_, {})) {
      batch.storage.Keep(schema, 0);
    }
  }
}

void Decoder::AddDdls(std::vector<Ddl> changes, RecordBatch& batch) {
  for (Ddl& change : changes) {
    const auto kept = std::make_shared<const Ddl>(std::move(change));
    batch.storage.Keep(kept, sizeof(Ddl) + kept->native.size() + kept->statement.size());
    AddChange<DdlRecord>(batch, kept.get());
  }
}

void Decoder::DecodeTruncate(MessageReader& reader, RecordBatch& batch) {
  auto count = reader.Integer<std::uint32_t>();
  reader.Tag();  // CASCADE is spelt out in the list, and sequences are not captured
  std::vector<std::uint32_t> selected;
  for (; count > 0; --count) {
    const auto relation_id = reader.Integer<std::uint32_t>();
    if (SchemaOf(relation_id, batch) != nullptr) {
      selected.push_back(relation_id);
    }
  }
  if (Open().repeated || selected.empty()) {
    return;
  }
  const std::vector<TruncatedTable> tables =
      resolver_.ResolveTruncate(selected, Open().begin, batch.storage);
  const std::span<TruncatedTable> stored = batch.storage.CopyArray<TruncatedTable>(tables);
  for (TruncatedTable& table : stored) {
    table.user = Open().user;
  }
  AddChange<TruncateRecord>(batch, stored);
}

Decoder::Transaction& Decoder::Open() {
  if (!transaction_) {
    throw Unexpected("a change outside a transaction");
  }
  return *transaction_;
}

const TableSchema* Decoder::SchemaOf(std::uint32_t relation_id, RecordBatch& batch) {
  if (const auto found = schemas_.find(relation_id); found != schemas_.end()) {
    return found->second.get();
  }
  const auto relation = relations_.find(relation_id);
  if (relation == relations_.end()) {
    throw Unexpected(fmt::format("a change to table {}, which it had not described", relation_id));
  }
  Resolve(relation->second, batch);
  return schemas_.at(relation_id).get();
}

template <typename Change>
void Decoder::AddChange(RecordBatch& batch, auto... members) {
  Transaction& transaction = Open();
  if (!transaction.announced) {
    transaction.announced = true;
    batch.records.emplace_back(transaction.begin);
  }
  mark_.Stamp(batch.records.emplace_back(std::in_place_type<Change>, members...), batch.storage);
}

std::string_view Decoder::ReportPosition(RecordBatch& batch) {
  reported_ = position_.lsn;
  token_.clear();
  AppendToken(token_, position_);
  return batch.storage.Copy(token_);
}

}  // namespace trailgate::postgres
