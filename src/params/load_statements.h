#pragma once

#include "params/draft.h"
#include "syntax/cursor.h"

// Readers, as in statements.h, for the parameters of load tasks.
namespace trailgate {

// SOURCEISTABLE and SPECIALRUN.
void ReadTask(Cursor& statement, Draft& draft);
void ReadEnd(Cursor& statement, Draft& draft);
void ReadInitialLoadOptions(Cursor& statement, Draft& draft);
// EXTFILE and RMTFILE.
void ReadLoadFile(Cursor& statement, Draft& draft);
void ReadRemoteTask(Cursor& statement, Draft& draft);

// What follows SQLPREDICATE.
void ParsePredicate(Cursor& statement, TableRule& rule);

// At the end of a Replicat's file: its EXTFILE or EXTTRAIL is what it reads.
void SettleReplicatInput(Draft& draft);

// Guides name a load by its first file, as in ./dirdat/ld000000. This leaves out that number.
[[nodiscard]] std::string WithoutFirstSequence(std::string path);

}  // namespace trailgate
