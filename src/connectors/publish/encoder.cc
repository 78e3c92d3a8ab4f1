#include "connectors/publish/encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/digits.h"

namespace trailgate::publish {
namespace {

// Every change takes more bytes of the trail than this, so the ids that are counted on from a
// transaction's start stay below those of the next.
constexpr std::uint64_t kIdsPerChange = 4;
// Growing to this would copy every message again. Pages that a small batch leaves alone are free.
constexpr std::size_t kUsualBatchBytes = std::size_t{4} << 20;

}  // namespace

Encoder::Encoder(const PublishedTable& table, const json::Format& format, std::string topic,
                 Batch::Renderer renderer)
    : table_(table),
      topic_(std::move(topic)),
      renderer_(renderer),
      counts_shares_(format.transactions) {
  if (format.kind == json::Format::Kind::kDebezium) {
    std::unique_ptr<json::DebeziumEnvelope> envelope = json::MakeDebeziumEnvelope(table, format);
    debezium_ = envelope.get();
    envelope_ = std::move(envelope);
  } else {
    envelope_ = json::MakeGoldenGateEnvelope(table, format);
  }
}

void Encoder::Encode(const PublishedChange& change, std::shared_ptr<Messages>& messages) {
  Batch& batch = Open(messages);
  Contents::Table& table = batch.contents.tables[index_];
  const bool is_same =
      table.ordinal == change.ordinal && table.transaction == change.trail_position;
  const std::uint64_t earlier = is_same ? table.messages : 0;
  const std::size_t size = batch.bytes.size();
  part_ = earlier;
  try {
    PublishedChange whole = change;
    whole.after = Completed(change);
    Add(whole, index_, batch.bytes);
  } catch (const RefusedChange&) {
    batch.bytes.resize(size);
    throw;
  }
  table.transaction = change.trail_position;
  table.ordinal = change.ordinal;
  table.messages = part_;
  if (counts_shares_ && !change.is_loaded) {
    CountShare(batch.contents, change.transaction, part_ - earlier);
  }
}

void Encoder::AppendMessage(std::string& out, const PublishedChange& change) {
  if (part_ == kIdsPerChange) {
    throw RefusedChange(fmt::format("it makes more than {} messages for one table", kIdsPerChange),
                        "give some of its MAP statements another TARGET", "54000");
  }
  if (change.is_loaded) {
    // A load has no place in the trail.
    position_.front() = '-';
    WriteDigits(&position_[1], (change.ordinal * kIdsPerChange) + part_ + 1, position_.size() - 1);
  } else {
    const TrailPosition& start = change.trail_position;
    char* const second_half = WriteDigits(position_.data(), start.sequence, 10);
    WriteDigits(second_half, start.offset + (change.ordinal * kIdsPerChange) + part_, 10);
  }
  ++part_;
  envelope_->Append(out, change, Position());
}

bool Encoder::Alters(const PublishedChange& change, std::span<const std::size_t> columns) {
  if (change.operation != Operation::kUpdate || change.before.empty()) {
    return false;
  }
  return std::ranges::any_of(columns, [&](std::size_t index) {
    return !change.before[index].IsAbsent() && change.before[index] != change.after[index];
  });
}

PublishedChange Encoder::AsDelete(PublishedChange update) {
  update.operation = Operation::kDelete;
  update.after = {};
  return update;
}

PublishedChange Encoder::AsInsert(PublishedChange update) {
  update.operation = Operation::kInsert;
  update.before = {};
  return update;
}

Batch& Encoder::Open(std::shared_ptr<Messages>& messages) {
  if (messages == nullptr) {
    const auto fresh = std::make_shared<Batch>(renderer_);
    fresh->bytes.reserve(kUsualBatchBytes);
    messages = fresh;
  }
  auto& batch = static_cast<Batch&>(*messages);
  std::vector<Contents::Table>& tables = batch.contents.tables;
  if (index_ >= tables.size() || tables[index_].name != table_.name) {
    const auto found = std::ranges::find(tables, table_.name, &Contents::Table::name);
    index_ = static_cast<std::size_t>(found - tables.begin());
    if (found == tables.end()) {
      tables.push_back({.name = table_.name, .topic = topic_});
    }
  }
  return batch;
}

// An update leaves out the large values that it did not change, which the old row may have.
std::span<const Value> Encoder::Completed(const PublishedChange& change) {
  if (change.before.empty() || std::ranges::none_of(change.after, &Value::IsAbsent)) {
    return change.after;
  }
  completed_.assign(change.after.begin(), change.after.end());
  for (std::size_t index = 0; index < completed_.size(); ++index) {
    if (completed_[index].IsAbsent()) {
      completed_[index] = change.before[index];
    }
  }
  return completed_;
}

void Encoder::CountShare(Contents& contents, const BeginRecord& transaction,
                         std::uint64_t messages) const {
  std::size_t& share = contents.tables[index_].share;
  if (share >= contents.shares.size() ||
      contents.shares[share].transaction.csn != transaction.csn) {
    share = contents.shares.size();
    contents.shares.push_back({.transaction = transaction, .table = index_});
  }
  contents.shares[share].messages += messages;
}

}  // namespace trailgate::publish
