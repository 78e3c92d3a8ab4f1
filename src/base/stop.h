#pragma once

#include <cstdint>

#include "base/clock.h"

namespace trailgate {

// Turns SIGTERM and SIGINT into a request that cuts short every wait below, in every thread.
void StopOnSignals();

// Does what those signals do.
void RequestStop();

// Lets waits run their course again, for work that a clean stop still has to do.
void ForgetStopRequest();

[[nodiscard]] bool StopRequested();

// Whether SIGTERM has come, as it does when the machine or a service is shut down.
[[nodiscard]] bool WasTerminated();

// Throws kStopped once a stop has been requested.
void ThrowIfStopRequested();

enum class WaitFor : std::uint8_t { kInput, kRoom, kInputOrRoom };

// Returns whether `fd` became ready in time. Throws kStopped.
bool WaitUntilReady(int fd, WaitFor what, Milliseconds timeout);

// Throws kStopped.
void Sleep(Milliseconds duration);

}  // namespace trailgate
