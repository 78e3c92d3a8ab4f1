#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "remote/tls_stream.h"

// What travels once a connection has been upgraded for a trail; see docs/network.md.
namespace trailgate::remote {

inline constexpr std::string_view kTrailTarget = "/peer/v1/trail";
inline constexpr std::string_view kTrailProtocol = "trailgate-trail/1";
inline constexpr std::size_t kMostFrameBytes = std::size_t{512} << 10U;

enum class FrameType : std::uint8_t {
  // From the sender.
  kOpen = 1,
  kStartFile = 2,
  kBlock = 3,
  kPiece = 4,
  kCompressedPiece = 5,
  kSync = 6,
  kPing = 7,
  // From the receiver.
  kOpened = 65,
  kSynced = 66,
  kAlive = 67,
  kFailed = 68,
};

struct Frame {
  FrameType type = FrameType::kPing;
  std::string_view body;
};

class FrameStream {
 public:
  explicit FrameStream(TlsStream& stream) : stream_(stream) {}

  // The body lasts until the next call.
  [[nodiscard]] Frame Read();

  // May hold the frame back until the next Send().
  void Queue(FrameType type, std::string_view body);

  void Send(FrameType type, std::string_view body = {});

 private:
  TlsStream& stream_;
  std::string buffer_;
};

// The peer broke the protocol.
[[nodiscard]] Error Violation(std::string_view how);

[[nodiscard]] Error UnexpectedFrame(FrameType type);

}  // namespace trailgate::remote
