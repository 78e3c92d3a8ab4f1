#pragma once

#include "admin/request.h"

// DBLOGIN, and the commands that act on its database alone.
namespace trailgate {

void DbLogin(const Request& request);
void AddTranData(const Request& request);
void AddSchemaTranData(const Request& request);
void DeleteTranData(const Request& request);
void DeleteSchemaTranData(const Request& request);
void AddCheckpointTable(const Request& request);
void DeleteCheckpointTable(const Request& request);

}  // namespace trailgate
