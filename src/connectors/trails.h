#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "trail/file_trail.h"
#include "trail/trail_files.h"

// The door to a trail wherever it is kept: in files, or in the topic that a kafka:// URL names.
// A call that needs brokers throws kUnavailable while they cannot be reached.
namespace trailgate {

[[nodiscard]] std::unique_ptr<TrailReader> OpenTrailReader(const std::filesystem::path& trail,
                                                           KeyLookup keys = {},
                                                           LeaveEncoded leave_encoded = {});

// `store` is as for OpenFileTrailWriter().
[[nodiscard]] std::unique_ptr<TrailWriter> OpenTrailWriter(FileTrailOptions options,
                                                           std::unique_ptr<TrailStore> store);

// Empty if nothing has been written yet. Needs no key.
[[nodiscard]] std::optional<TrailExtent> ExtentOfTrail(const std::filesystem::path& trail);

// The number of the first file that is left; 0 if there is none.
[[nodiscard]] std::uint32_t OldestFileOfTrail(const std::filesystem::path& trail);

// FindPositionOfTime() and RequireBoundary(), for either kind.
[[nodiscard]] TrailPosition FindTimeInTrail(const std::filesystem::path& trail, Timestamp time,
                                            const KeyLookup& keys);
void RequireBoundaryInTrail(const std::filesystem::path& trail, const TrailPosition& position,
                            const KeyLookup& keys);

// Throws kInvalidInput, placed at `where`, for a bad Kafka URL. Connects to nothing.
void CheckTrailName(const std::filesystem::path& trail, const Location& where);

// A membership of a consumer group, which chooses one of its live members. It is kept up in the
// background, and given up when this ends.
class Election {
 public:
  enum class Outcome : std::uint8_t { kUndecided, kWon, kLost };

  virtual ~Election() = default;

  // It may change at any time. Throws if the cluster refuses the membership.
  [[nodiscard]] virtual Outcome Result() const = 0;
};

[[nodiscard]] std::unique_ptr<Election> JoinElection(const std::filesystem::path& trail,
                                                     const std::string& consumer_group);

}  // namespace trailgate
