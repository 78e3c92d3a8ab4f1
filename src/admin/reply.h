#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>
#include <vector>

#include "admin/console.h"
#include "admin/result.h"
#include "base/log.h"

namespace trailgate {

// Collects what a command has to say, in order, and passes it to the console if there is one.
class Reply : public Log {
 public:
  Reply(std::vector<Message>& messages, Console* console);

  void Info(std::string_view message) override;
  void Warning(std::string_view message) override;

  // Scripts get `data` as it is. The shell lays it out with the renderer that has the view's name.
  void Show(std::string_view view, nlohmann::json data);

 private:
  void Add(Message message);

  std::vector<Message>& messages_;
  Console* console_;
};

}  // namespace trailgate
