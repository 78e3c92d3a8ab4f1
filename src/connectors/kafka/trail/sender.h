#pragma once

#include <cstdint>
#include <string_view>

#include "base/clock.h"
#include "connectors/kafka/client.h"

namespace trailgate::kafka {

// Appends messages to the trail's partition, in order, and notes where they land. A wait that the
// brokers leave unanswered is thrown as kUnavailable. After any failure, make a new one.
class Sender {
 public:
  struct Landing {
    // That of the last message; negative if the brokers did not say.
    std::int64_t offset = -1;
    // Each came right after the one before it, so no other writer came between.
    bool is_unbroken = true;
  };

  // The cluster may create the topic.
  explicit Sender(const Url& url);

  // How many bytes of a block fit into a message.
  [[nodiscard]] std::size_t PieceBytes() const { return piece_bytes_; }
  [[nodiscard]] bool HasFailed() const { return failure_ != RD_KAFKA_RESP_ERR_NO_ERROR; }

  // Waits only for room.
  void Send(std::string_view message);

  // Waits until all is durable, and tells of what was sent since the last call.
  [[nodiscard]] Landing Flush();

 private:
  [[nodiscard]] ClientOptions Options();
  void NoteDelivery(const rd_kafka_message_t& message);
  void AwaitDelivery();
  void ThrowIfFailed();

  Url url_;
  std::size_t unconfirmed_ = 0;
  Landing landing_;
  rd_kafka_resp_err_t failure_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  Client client_;
  Handle<rd_kafka_topic_t> topic_;
  std::size_t piece_bytes_;
};

}  // namespace trailgate::kafka
