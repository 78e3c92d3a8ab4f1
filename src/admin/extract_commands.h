#pragma once

#include "admin/request.h"

// The commands that set up an Extract.
namespace trailgate {

void RegisterExtract(const Request& request);
void UnregisterExtract(const Request& request);
void AddExtract(const Request& request);
void AddExtTrail(const Request& request);

}  // namespace trailgate
