#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string_view>
#include <vector>

#include "admin/result.h"
#include "base/log.h"

namespace trailgate {

// Collects what a command has to say, in order, and passes each message to `show` at once.
class Reply : public Log {
 public:
  Reply(std::vector<Message>& messages, std::function<void(const Message&)> show);

  void Info(std::string_view message) override;
  void Warning(std::string_view message) override;

  // Scripts get `data` as it is. The shell lays it out with the renderer that has the view's name.
  void Show(std::string_view view, nlohmann::json data);

 private:
  void Add(Message message);

  std::vector<Message>& messages_;
  std::function<void(const Message&)> show_;
};

}  // namespace trailgate
