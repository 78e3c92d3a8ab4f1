#include "home/requests.h"

#include <fmt/core.h>

#include "base/error.h"
#include "home/control.h"
#include "home/monitor.h"

namespace trailgate {

std::string DoneReply(std::string_view text) {
  return fmt::format("{}{}{}", kDoneReply, text.empty() ? "" : " ", text);
}

std::string RefusedReply(std::string_view reason) {
  return fmt::format("{}{}", kRefusedReply, reason);
}

std::optional<std::string> Ask(std::string_view name, std::string_view request,
                               Milliseconds patience) {
  std::optional<ControlCall> call = ControlCall::Send(name, request);
  if (!call) {
    return std::nullopt;
  }
  const std::optional<std::string> reply = call->AwaitReply(patience);
  if (!reply) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("{} did not answer in {} seconds", name, patience.count() / 1000),
                fmt::format("see what it is doing with INFO {}, and try again", name));
  }
  if (reply->empty()) {
    return std::nullopt;
  }
  if (reply->starts_with(kRefusedReply)) {
    throw ErrorFromText(reply->substr(kRefusedReply.size()));
  }
  return reply->substr(std::min(reply->size(), kDoneReply.size() + 1));
}

Error ErrorFromText(std::string text) {
  constexpr std::string_view kRemedyMark = "\n  remedy: ";
  constexpr std::string_view kCauseMark = "error: ";
  text.erase(text.find_last_not_of('\n') + 1);
  std::string remedy;
  if (const std::size_t mark = text.rfind(kRemedyMark); mark != std::string::npos) {
    remedy = text.substr(mark + kRemedyMark.size());
    text.erase(mark);
  }
  const std::size_t after_place = text.find(fmt::format(": {}", kCauseMark));
  if (text.starts_with(kCauseMark)) {
    text.erase(0, kCauseMark.size());
  } else if (after_place != std::string::npos) {
    text.erase(after_place + 2, kCauseMark.size());
  }
  return {ErrorCode::kInvalidInput, text, remedy};
}

}  // namespace trailgate
