#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/log.h"
#include "home/event_log.h"
#include "home/group.h"

namespace trailgate {

[[nodiscard]] std::filesystem::path ReportPath(const Group& group);

// The messages of a group or of Manager, from any thread. Each goes to dirrpt/<NAME>.rpt,
// ggserr.log and standard error. Failing to write one never stops replication.
class Report : public Log {
 public:
  // Ages the earlier reports, and starts a new one.
  explicit Report(const Group& group);

  // These two write to the report file alone.
  void ListParameters(std::string_view listing);
  void Print(std::string_view text);

  void Info(std::string_view message) override;
  void Warning(std::string_view message) override;
  void Event(EventLevel level, EventCode code, std::string_view message);

  // Records why the process is about to end; standard error is left to the caller.
  void Abend(const Error& error);

 private:
  void AgeReports() const;

  std::filesystem::path path_;
  std::string speaker_;
  std::mutex mutex_;
};

// Any exception that is being handled, as an Error.
[[nodiscard]] Error CurrentError();

}  // namespace trailgate
