#pragma once

#include <string>

#include "base/log.h"

namespace trailgate {

struct RecordedLog : Log {
  void Info(std::string_view message) override { text.append(message).append("\n"); }
  void Warning(std::string_view message) override { Info(message); }

  std::string text;
};

}  // namespace trailgate
