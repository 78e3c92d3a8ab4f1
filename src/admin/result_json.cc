#include "admin/result_json.h"

#include <nlohmann/json.hpp>

namespace trailgate {
namespace {

std::string_view NameOfCode(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidInput:
      return "invalid_input";
    case ErrorCode::kNotSupported:
      return "not_supported";
    case ErrorCode::kNotFound:
      return "not_found";
    case ErrorCode::kInUse:
      return "in_use";
    case ErrorCode::kPermissionDenied:
      return "permission_denied";
    case ErrorCode::kLoginRefused:
      return "login_refused";
    case ErrorCode::kUnavailable:
      return "unavailable";
    case ErrorCode::kDatabase:
      return "database";
    case ErrorCode::kRowRefused:
      return "row_refused";
    case ErrorCode::kFenced:
      return "fenced";
    case ErrorCode::kGap:
      return "gap";
    case ErrorCode::kDamaged:
      return "damaged";
    case ErrorCode::kIo:
      return "io";
    case ErrorCode::kNoSpace:
      return "no_space";
    case ErrorCode::kStopped:
      return "stopped";
  }
  return "unknown";
}

}  // namespace

nlohmann::json ToJson(const Error& error) {
  return {{"code", NameOfCode(error.Code())},
          {"cause", error.Cause()},
          {"remedy", error.Remedy()},
          {"where", ToString(error.Where())}};
}

nlohmann::json ToJson(const CommandResult& result) {
  nlohmann::json json = {{"command", result.command},
                         {"ok", !result.error},
                         {"messages", nlohmann::json::array()},
                         {"views", nlohmann::json::array()}};
  for (const Message& message : result.messages) {
    if (message.data) {
      json["views"].push_back({{"view", message.view}, {"data", *message.data}});
    } else {
      json["messages"].push_back(
          {{"severity", message.severity == Severity::kWarning ? "warning" : "info"},
           {"text", message.text}});
    }
  }
  if (result.error) {
    json["error"] = ToJson(*result.error);
  }
  return json;
}

std::string JsonLine(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace trailgate
