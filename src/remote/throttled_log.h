#pragma once

#include <mutex>

#include "base/clock.h"
#include "base/log.h"

namespace trailgate::remote {

// For lines that others can provoke, so that they cannot fill the disk. Any thread may use it, and
// it never throws: a log that cannot be written must not end a connection.
class ThrottledLog final : public Log {
 public:
  ThrottledLog(Log& log, int lines_a_minute) : log_(log), lines_a_minute_(lines_a_minute) {}

  void Info(std::string_view message) override { Pass(&Log::Info, message); }
  void Warning(std::string_view message) override { Pass(&Log::Warning, message); }

 private:
  void Pass(void (Log::*write)(std::string_view), std::string_view message);

  Log& log_;
  int lines_a_minute_;
  std::mutex mutex_;
  Deadline minute_;
  int written_ = 0;
};

}  // namespace trailgate::remote
