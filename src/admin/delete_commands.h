#pragma once

#include "admin/request.h"

// The commands that remove groups, with what their databases hold for them.
namespace trailgate {

void DeleteExtract(const Request& request);
void DeleteReplicat(const Request& request);
void DeleteAnyGroup(const Request& request);

}  // namespace trailgate
