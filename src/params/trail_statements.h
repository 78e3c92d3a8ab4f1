#pragma once

#include "params/draft.h"
#include "syntax/cursor.h"

// Readers, as in statements.h, for the parameters that say where an Extract writes, and how.
namespace trailgate {

void ReadTrail(Cursor& statement, Draft& draft);
void ReadRemoteHost(Cursor& statement, Draft& draft);
void ReadRemoteHostOptions(Cursor& statement, Draft& draft);
void ReadEncryptTrail(Cursor& statement, Draft& draft);
void ReadNoEncryptTrail(Cursor& statement, Draft& draft);
void ReadDecryptTrail(Cursor& statement, Draft& draft);

// Completes the trail, file or task that `keyword` names, and gives it the TABLE statements below.
void AddOutput(const Token& keyword, GroupSettings::Trail trail, Draft& draft);

// The name or address that follows RMTHOST, here or in a command.
[[nodiscard]] RemoteHost TakeRemoteHost(Cursor& statement);

}  // namespace trailgate
