#include "remote/delivery.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "remote/messages.h"

namespace trailgate::remote {
namespace {

constexpr Milliseconds kLongestPingInterval{1000};

// This folder during this boot of this host, which no copy of the home shares.
std::string HomeInstance() {
  std::string boot(64, '\0');
  boot.resize(File("/proc/sys/kernel/random/boot_id", O_RDONLY).ReadAt(0, boot));
  struct stat home = {};
  if (stat(".", &home) != 0) {
    throw SystemError("examine", "the home folder");
  }
  return fmt::format("{} {} {}", boot, home.st_dev, home.st_ino);
}

}  // namespace

Delivery::Delivery(const RemoteHost& host) : host_(host), client_(host), frames_(client_.Stream()) {
  const HttpResponse response = client_.Send({.method = "GET",
                                              .target = std::string(kTrailTarget),
                                              .upgrade = std::string(kTrailProtocol)});
  trust_ = client_.VerifyServer();
  if (response.status == HttpStatus::kUnauthorized) {
    throw client_.NotPaired();
  }
  if (response.status != HttpStatus::kSwitchingProtocols) {
    throw client_.Unexpected(response);
  }
  client_.Stream().AllowSilence(host.timeout);
  if (host.compress) {
    compressor_.emplace();
  }
}

std::optional<StoredEnd> Delivery::Open(const RemoteStoreOptions& options) {
  // Two lines that name one trail in different ways must not take it from each other by turns.
  const std::string instance =
      fmt::format("{} {} {}", HomeInstance(), client_.Address(), options.trail);
  frames_.Send(options.load ? FrameType::kOpenLoad : FrameType::kOpen,
               EncodeOpen({options.trail, options.group, instance, host_.timeout, options.load}));
  std::optional<StoredEnd> end = DecodeOpened(AwaitReply(FrameType::kOpened).body);
  keeper_ = std::jthread([this](const std::stop_token& ending) { KeepAlive(ending); });
  return end;
}

void Delivery::Exclusively(const auto& action) {
  const std::scoped_lock lock(mutex_);
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  try {
    action();
  } catch (...) {
    failure_ = std::current_exception();
    client_.Stream().Cut();
    throw;
  }
}

void Delivery::StartFile(std::string_view header) {
  Exclusively([&] { frames_.Queue(FrameType::kStartFile, header); });
}

void Delivery::Append(std::string_view block) {
  Exclusively([&] {
    RequireTrust();
    for (std::size_t sent = 0; sent < block.size(); sent += kMostFrameBytes) {
      HearWhatHasArrived();
      const std::string_view plain = block.substr(sent, kMostFrameBytes);
      const Frame piece =
          compressor_ ? compressor_->Compress(plain) : Frame{FrameType::kPiece, plain};
      frames_.Queue(piece.type, piece.body);
    }
  });
}

void Delivery::Sync() {
  Exclusively([&] {
    frames_.Send(FrameType::kSync);
    std::ignore = AwaitReply(FrameType::kSynced);
  });
}

bool Delivery::TaskHasApplied() {
  bool has_applied = false;
  Exclusively([&] {
    frames_.Send(FrameType::kAskTask);
    has_applied = AwaitReply(FrameType::kTaskState).body == kTaskHasApplied;
  });
  return has_applied;
}

void Delivery::KeepAlive(const std::stop_token& ending) {
  const Milliseconds interval = std::min(kLongestPingInterval, Milliseconds(host_.timeout) / 4);
  std::mutex unshared;
  std::unique_lock lock(unshared);
  std::condition_variable_any timer;
  try {
    while (!timer.wait_for(lock, ending, interval, [&] { return ending.stop_requested(); })) {
      Exclusively([&] {
        RequireTrust();
        HearWhatHasArrived();
        frames_.Send(FrameType::kPing);
      });
    }
  } catch (const std::exception&) {
    // It is kept in `failure_`.
    return;
  }
}

void Delivery::RequireTrust() const {
  if (!trust_.Holds()) {
    throw client_.NotPaired();
  }
}

Frame Delivery::Hear() {
  const Frame frame = frames_.Read();
  must_hear_by_ = Deadline(host_.timeout);
  if (frame.type == FrameType::kFailed) {
    const Error reported = DecodeFailure(frame.body);
    throw Error(reported.Code(),
                fmt::format("{} reports: {}", client_.Stream().Peer(), reported.Cause()),
                reported.Remedy(), host_.where);
  }
  return frame;
}

Frame Delivery::AwaitReply(FrameType type) {
  Frame frame = Hear();
  while (frame.type == FrameType::kAlive) {
    frame = Hear();
  }
  if (frame.type != type) {
    throw UnexpectedFrame(frame.type);
  }
  return frame;
}

void Delivery::HearWhatHasArrived() {
  while (client_.Stream().HasInput()) {
    if (const Frame frame = Hear(); frame.type != FrameType::kAlive) {
      throw UnexpectedFrame(frame.type);
    }
  }
  if (must_hear_by_.Passed()) {
    throw client_.Stream().Silent();
  }
}

}  // namespace trailgate::remote
