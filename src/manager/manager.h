#pragma once

namespace trailgate {

// Runs the Manager of the current home until it is stopped. A failure is recorded in its report,
// and thrown. The caller has called StopOnSignals().
void RunManager();

}  // namespace trailgate
