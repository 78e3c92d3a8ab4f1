#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "model/group_kind.h"

namespace trailgate {

// A running group's messages. Each goes to dirrpt/<GROUP>.rpt, ggserr.log and standard error.
// Failing to write one never stops replication.
class Report : public Log {
 public:
  // Ages the earlier reports, and starts a new one.
  Report(GroupKind kind, std::string_view group_name);

  // Copies the parameter listing into the report file alone.
  void ListParameters(std::string_view listing);

  void Info(std::string_view message) override;
  void Warning(std::string_view message) override;

  // Records why the process is about to end; standard error is left to the caller.
  void Abend(const Error& error);

 private:
  // Returns the lines as they were written.
  std::string WriteToFiles(std::string_view severity, std::string_view code,
                           std::string_view message);

  std::string speaker_;
  File report_;
  File event_log_;
};

}  // namespace trailgate
