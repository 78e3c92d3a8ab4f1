#pragma once

#include <cstdint>

#include "base/clock.h"

namespace trailgate {

// Turns SIGTERM and SIGINT into a request that cuts short every wait below, in every thread.
void StopOnSignals();

[[nodiscard]] bool StopRequested();

// Throws kStopped once a stop has been requested.
void ThrowIfStopRequested();

enum class WaitFor : std::uint8_t { kInput, kInputOrRoom };

// Returns whether `fd` became ready in time. Throws kStopped.
bool WaitUntilReady(int fd, WaitFor what, Milliseconds timeout);

// Throws kStopped.
void Sleep(Milliseconds duration);

}  // namespace trailgate
