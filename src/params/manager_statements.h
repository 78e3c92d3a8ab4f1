#pragma once

#include "params/draft.h"
#include "syntax/cursor.h"

// Readers, as in statements.h, for the parameters of Manager's file.
namespace trailgate {

void ReadPort(Cursor& statement, Draft& draft);
void ReadListenAddress(Cursor& statement, Draft& draft);
void ReadAccessRule(Cursor& statement, Draft& draft);
void ReadAutoStart(Cursor& statement, Draft& draft);
void ReadAutoRestart(Cursor& statement, Draft& draft);
void ReadPurgeRule(Cursor& statement, Draft& draft);
void ReadManagerTime(Cursor& statement, Draft& draft);
void ReadDownCritical(Cursor& statement, Draft& draft);

}  // namespace trailgate
