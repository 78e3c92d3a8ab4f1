#pragma once

#include "admin/request.h"

// The commands that need neither a group nor a database.
namespace trailgate {

void CreateSubdirs(const Request& request);
void Help(const Request& request);
void Exit(const Request& request);

}  // namespace trailgate
