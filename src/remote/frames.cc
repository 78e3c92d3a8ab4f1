#include "remote/frames.h"

#include <fmt/core.h>

#include <array>

#include "trail/encoding.h"

namespace trailgate::remote {
namespace {

using FrameHead = std::array<char, 5>;

void CheckFrameSize(std::size_t size) {
  if (size > kMostFrameBytes) {
    throw Violation(fmt::format("a frame has {} bytes; the limit is {}", size, kMostFrameBytes));
  }
}

}  // namespace

Frame FrameStream::Read() {
  FrameHead head = {};
  stream_.ReadAll(head);
  trail::ByteReader reader({head.data(), head.size()});
  const auto type = static_cast<FrameType>(reader.Fixed<std::uint8_t>());
  const auto size = reader.Fixed<std::uint32_t>();
  CheckFrameSize(size);
  if (buffer_.size() < size) {
    buffer_.resize(size);
  }
  stream_.ReadAll({buffer_.data(), size});
  return {type, {buffer_.data(), size}};
}

void FrameStream::Queue(FrameType type, std::string_view body) {
  CheckFrameSize(body.size());
  FrameHead head = {};
  trail::ByteWriter writer(head.data());
  writer.Fixed(static_cast<std::uint8_t>(type));
  writer.Fixed(static_cast<std::uint32_t>(body.size()));
  stream_.Write({head.data(), head.size()});
  if (!body.empty()) {
    stream_.Write(body);
  }
}

void FrameStream::Send(FrameType type, std::string_view body) {
  Queue(type, body);
  stream_.Flush();
}

Error Violation(std::string_view how) {
  return {ErrorCode::kDamaged, fmt::format("the trail protocol was broken: {}", how),
          "run the same release of Trailgate in both homes"};
}

Error UnexpectedFrame(FrameType type) {
  return Violation(fmt::format("a frame of type {} is out of place", static_cast<int>(type)));
}

}  // namespace trailgate::remote
