#pragma once

#include <string_view>

namespace trailgate {

// Where a component tells the operator what it did or noticed. Never give it a secret.
class Log {
 public:
  virtual ~Log() = default;

  virtual void Info(std::string_view message) = 0;
  virtual void Warning(std::string_view message) = 0;
};

class SilentLog : public Log {
 public:
  void Info(std::string_view /*message*/) override {}
  void Warning(std::string_view /*message*/) override {}
};

// Passes on only the warnings.
class WarningLog : public SilentLog {
 public:
  explicit WarningLog(Log& log) : log_(log) {}

  void Warning(std::string_view message) override { log_.Warning(message); }

 private:
  Log& log_;
};

}  // namespace trailgate
