#include "admin/reply.h"

#include <nlohmann/json.hpp>
#include <utility>

namespace trailgate {

Reply::Reply(std::vector<Message>& messages, std::function<void(const Message&)> show)
    : messages_(messages), show_(std::move(show)) {}

void Reply::Info(std::string_view message) {
  Add({Severity::kInfo, std::string(message)});
}

void Reply::Warning(std::string_view message) {
  Add({Severity::kWarning, std::string(message)});
}

void Reply::Show(std::string_view view, nlohmann::json data) {
  Add({.view = std::string(view), .data = std::make_shared<nlohmann::json>(std::move(data))});
}

void Reply::Add(Message message) {
  show_(messages_.emplace_back(std::move(message)));
}

}  // namespace trailgate
