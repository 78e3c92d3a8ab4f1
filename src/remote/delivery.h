#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "remote/client.h"
#include "remote/compression.h"
#include "remote/frames.h"
#include "remote/remote_store.h"

namespace trailgate::remote {

// The sending end of one connection. A thread of its own keeps an idle link tested, so the group
// may stay away for as long as it likes; what that thread finds is thrown by the next call.
class Delivery {
 public:
  explicit Delivery(const RemoteHost& host);

  // Comes first, and only once.
  [[nodiscard]] std::optional<StoredEnd> Open(const RemoteStoreOptions& options);

  void StartFile(std::string_view header);
  void Append(std::string_view block);
  void Sync();
  [[nodiscard]] bool TaskHasApplied();

 private:
  // Runs `action` alone on the connection, which any failure leaves unusable.
  void Exclusively(const auto& action);
  void KeepAlive(const std::stop_token& ending);
  void RequireTrust() const;
  // Throws a failure that the receiver reports.
  [[nodiscard]] Frame Hear();
  [[nodiscard]] Frame AwaitReply(FrameType type);
  void HearWhatHasArrived();

  RemoteHost host_;
  Client client_;
  FrameStream frames_;
  Trust trust_;
  std::optional<PieceCompressor> compressor_;

  std::mutex mutex_;
  std::exception_ptr failure_;
  Deadline must_hear_by_;
  std::jthread keeper_;
};

}  // namespace trailgate::remote
