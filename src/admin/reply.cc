#include "admin/reply.h"

#include <nlohmann/json.hpp>
#include <utility>

namespace trailgate {

Reply::Reply(std::vector<Message>& messages, Console* console)
    : messages_(messages), console_(console) {}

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
  messages_.push_back(std::move(message));
  if (console_ != nullptr) {
    console_->Show(messages_.back());
  }
}

}  // namespace trailgate
