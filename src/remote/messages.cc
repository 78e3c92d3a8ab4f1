#include "remote/messages.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "home/group.h"
#include "remote/client.h"
#include "remote/frames.h"
#include "trail/encoding.h"

namespace trailgate::remote {
namespace {

constexpr std::uint64_t kLongestTimeoutSeconds = std::uint64_t{24} * 60 * 60;

// A kind travels as its place in this list. Any that is not in it travels as the first.
constexpr std::array kFailureKinds = {
    ErrorCode::kIo,           ErrorCode::kUnavailable, ErrorCode::kLoginRefused, ErrorCode::kFenced,
    ErrorCode::kInvalidInput, ErrorCode::kDamaged,     ErrorCode::kGap,
};

LoadOutput DecodeLoadOutput(trail::ByteReader& in) {
  const std::uint64_t existing = in.Varint();
  const std::string task(in.String());
  if (existing > static_cast<std::uint8_t>(LoadOutput::Existing::kAppend) ||
      (!task.empty() && !IsGroupName(task))) {
    throw Violation("the sender described no load");
  }
  return {static_cast<LoadOutput::Existing>(existing), UpperCase(task)};
}

}  // namespace

std::string EncodeOpen(const OpenMessage& open) {
  return trail::Encode([&](auto& out) {
    trail::PutString(out, open.trail);
    trail::PutString(out, open.group);
    trail::PutString(out, open.instance);
    out.Varint(static_cast<std::uint64_t>(open.timeout.count()));
    if (open.load) {
      out.Varint(static_cast<std::uint8_t>(open.load->existing));
      trail::PutString(out, open.load->task);
    }
  });
}

OpenMessage DecodeOpen(std::string_view body, bool is_load) {
  trail::ByteReader in(body);
  OpenMessage open;
  open.trail = in.String();
  open.group = in.String();
  open.instance = in.String();
  open.timeout =
      std::chrono::seconds(std::clamp<std::uint64_t>(in.Varint(), 1, kLongestTimeoutSeconds));
  if (is_load) {
    open.load = DecodeLoadOutput(in);
  }
  in.SkipTaggedFields();
  if (!IsGroupName(open.group)) {
    throw Violation("the sender gave no group's name");
  }
  return open;
}

std::string EncodeOpened(const std::optional<StoredEnd>& end) {
  return trail::Encode([&](auto& out) {
    out.Varint(end ? 1 : 0);
    if (end) {
      trail::PutString(out, end->header);
      out.Varint(end->file_bytes);
      out.Varint(end->describes_tables ? 1 : 0);
      out.Varint(end->source_position.csn);
      trail::PutString(out, end->source_position.token);
    }
  });
}

std::optional<StoredEnd> DecodeOpened(std::string_view body) {
  trail::ByteReader in(body);
  std::optional<StoredEnd> result;
  if (in.Varint() != 0) {
    StoredEnd& end = result.emplace();
    end.header = in.String();
    end.file_bytes = in.Varint();
    end.describes_tables = in.Varint() != 0;
    end.source_position.csn = in.Varint();
    end.source_position.token = in.String();
  }
  in.SkipTaggedFields();
  return result;
}

std::string EncodeFailure(const Error& error) {
  const ErrorCode code =
      error.Code() == ErrorCode::kNoSpace ? ErrorCode::kUnavailable : error.Code();
  const auto* const kind = std::ranges::find(kFailureKinds, code);
  return trail::Encode([&](auto& out) {
    out.Varint(kind == kFailureKinds.end() ? 0 : kind - kFailureKinds.begin());
    trail::PutString(out, error.Cause());
    trail::PutString(out, error.Remedy());
  });
}

Error DecodeFailure(std::string_view body) {
  trail::ByteReader in(body);
  const std::uint64_t kind = in.Varint();
  std::string cause = Printable(in.String());
  std::string remedy = Printable(in.String());
  return {kFailureKinds.at(kind < kFailureKinds.size() ? kind : 0), std::move(cause),
          std::move(remedy)};
}

}  // namespace trailgate::remote
