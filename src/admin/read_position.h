#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "base/clock.h"
#include "base/log.h"
#include "model/position.h"
#include "syntax/cursor.h"

namespace trailgate {

// The options of ADD and ALTER that say where a group starts to read.
class PositionOptions {
 public:
  // Reads BEGIN, EXTSEQNO or EXTRBA, if one comes next.
  bool Accept(Cursor& arguments);

  [[nodiscard]] bool Given() const { return now_ || time_ || sequence_ || offset_; }

  // For a group that reads a database's log: throws if anything but BEGIN NOW was given.
  void RequireNow() const;

  // Throws unless a transaction starts there. Without BEGIN or EXTSEQNO, it is in `present_file`,
  // the one that the group stands in, which is empty if that is not known.
  [[nodiscard]] TrailPosition Find(const std::filesystem::path& trail, Log& log,
                                   std::optional<std::uint32_t> present_file = 0) const;

 private:
  [[nodiscard]] TrailPosition FindByTime(const std::filesystem::path& trail, Log& log) const;

  Location where_;
  bool now_ = false;
  std::optional<Timestamp> time_;
  std::optional<std::uint32_t> sequence_;
  std::optional<std::uint64_t> offset_;
};

// Throws kNotSupported if the next option is a position in a database's log, such as LSN.
void RefuseLogPosition(const Cursor& arguments);

}  // namespace trailgate
