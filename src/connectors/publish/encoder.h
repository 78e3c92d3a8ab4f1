#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/json/envelope.h"
#include "connectors/publish/batch.h"

namespace trailgate::publish {

// What the encoders of all sinks share: the envelope, and the id of each message.
class Encoder : public ChangeEncoder {
 public:
  void Encode(const PublishedChange& change, std::shared_ptr<Messages>& messages) final;

 protected:
  Encoder(const PublishedTable& table, const json::Format& format, std::string topic,
          Batch::Renderer renderer);

  // Frames the change's messages into `out`, writing each with AppendMessage(). `table` is an index
  // into the batch's contents.
  virtual void Add(const PublishedChange& change, std::size_t table, std::string& out) = 0;

  void AppendMessage(std::string& out, const PublishedChange& change);

  // The id of the last message.
  [[nodiscard]] std::string_view Position() const { return {position_.data(), position_.size()}; }

  [[nodiscard]] const PublishedTable& Table() const { return table_; }

  // Null for GoldenGate's format.
  [[nodiscard]] json::DebeziumEnvelope* Debezium() const { return debezium_; }

  [[nodiscard]] static bool Alters(const PublishedChange& change,
                                   std::span<const std::size_t> columns);

  // The two halves of an update.
  [[nodiscard]] static PublishedChange AsDelete(PublishedChange update);
  [[nodiscard]] static PublishedChange AsInsert(PublishedChange update);

 private:
  [[nodiscard]] Batch& Open(std::shared_ptr<Messages>& messages);
  [[nodiscard]] std::span<const Value> Completed(const PublishedChange& change);
  void CountShare(Contents& contents, const BeginRecord& transaction, std::uint64_t messages) const;

  PublishedTable table_;
  std::string topic_;
  Batch::Renderer renderer_;
  bool counts_shares_;
  std::unique_ptr<json::Envelope> envelope_;
  json::DebeziumEnvelope* debezium_ = nullptr;
  // Where the table stood in the last batch's contents.
  std::size_t index_ = 0;
  // How many messages the present change has for this table so far, by any statement.
  std::uint64_t part_ = 0;
  std::array<char, 20> position_{};
  std::vector<Value> completed_;
};

}  // namespace trailgate::publish
