#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "trail/file_cursor.h"
#include "trail/trail.h"

namespace trailgate::trail {

using OpenCursor = std::function<std::unique_ptr<FileCursor>(std::uint32_t sequence)>;

// `cursor` stands at the expected position. Throws kGap if another CSN precedes it.
void CheckPrecedent(const Precedent& expected, FileCursor& cursor, const OpenCursor& open);

}  // namespace trailgate::trail
