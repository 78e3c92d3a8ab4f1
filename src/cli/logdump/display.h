#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>

#include "admin/trail_scanner.h"

namespace trailgate {

enum class Detail : std::uint8_t { kOff, kOn, kData };

struct RecordDisplay {
  // GHDR, GGSTOKEN and USERTOKEN.
  bool header = false;
  bool own_tokens = false;
  bool user_tokens = false;
  Detail detail = Detail::kOff;
  // RECLEN: the most bytes shown of each value.
  std::size_t value_bytes = 256;
};

// In GoldenGate's layout, over several lines.
void ShowRecord(const TrailChange& change, const RecordDisplay& display, std::ostream& out);

// On one line, with whole values.
void ShowRecordLine(const TrailChange& change, std::ostream& out);

void ShowFileHeader(const TrailFileHeader& header, std::ostream& out);

}  // namespace trailgate
