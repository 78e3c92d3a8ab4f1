#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/file.h"

// ggserr.log, which all the processes of a home share. Failing to write it never stops anything.
namespace trailgate {

inline constexpr std::string_view kEventLogFile = "ggserr.log";

// The size at which the event log, or a report, is set aside for a new one.
inline constexpr std::uint64_t kMaxLogBytes = std::uint64_t{10} << 20U;

enum class EventLevel : std::uint8_t { kInfo, kWarning, kError };

// The numbers by which monitoring scripts know GoldenGate's events.
enum class EventCode : std::uint16_t {
  kOther = 0,
  kManagerStopping = 938,
  kGroupDown = 946,
  kLagCritical = 947,
  kLag = 948,
  kPurged = 957,
  kRestarted = 965,
  kManagerStartsGroup = 975,
  kManagerStarted = 983,
  kCommand = 987,
  kExtractStopped = 991,
  kExtractStarting = 992,
  kExtractStarted = 993,
  kReplicatStopped = 994,
  kReplicatStarting = 995,
  kReplicatStarted = 996,
  kRequestReceived = 1021,
  kSqlError = 1154,
  kMappingError = 1296,
  kAbending = 1668,
};

// One line for each of the message's, with time, level, code and speaker.
[[nodiscard]] std::string FormatEvent(EventLevel level, EventCode code, std::string_view speaker,
                                      std::string_view message);

// `lines` come from FormatEvent().
void AppendToEventLog(std::string_view lines);

// Records a shell command, and who gave it, with its secrets masked. A folder that is not yet a
// home is left alone.
void LogCommand(std::string_view command);

// One appending write, which keeps the lines of other threads and processes whole. The file is
// opened each time, so it may be moved or removed at any moment. Returns it, if it could be opened.
Descriptor AppendIfPossible(const std::filesystem::path& path, std::string_view text);

}  // namespace trailgate
