#pragma once

#include <string_view>

#include "base/error.h"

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

// Reports a failure that the caller survives, and what it does about it.
void WarnOf(const Error& error, std::string_view consequence, Log& log);

}  // namespace trailgate
