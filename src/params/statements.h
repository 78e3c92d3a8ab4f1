#pragma once

#include "params/draft.h"
#include "params/parameter.h"
#include "syntax/cursor.h"

// One reader for each built parameter. It starts at the keyword, and may leave what it does not
// know for its caller to refuse.
namespace trailgate {

void ReadGroup(Cursor& statement, Draft& draft);
void ReadDatabase(Cursor& statement, Draft& draft);
void ReadLogin(Cursor& statement, Draft& draft);
void ReadSetEnv(Cursor& statement, Draft& draft);
void ReadGetEnv(Cursor& statement, Draft& draft);
void ReadDefsFile(Cursor& statement, Draft& draft);
void ReadGroupTransOps(Cursor& statement, Draft& draft);
void ReadMaxTransOps(Cursor& statement, Draft& draft);
void ReadApplyDelay(Cursor& statement, Draft& draft);
void ReadBatchSql(Cursor& statement, Draft& draft);
void ReadNoBatchSql(Cursor& statement, Draft& draft);
void ReadReportCount(Cursor& statement, Draft& draft);
void ReadTranLogOptions(Cursor& statement, Draft& draft);
void ReadLoadNewTables(Cursor& statement, Draft& draft);
void ReadAddNewColumns(Cursor& statement, Draft& draft);
void ReadCheckParams(Cursor& statement, Draft& draft);
void ReadCheckpointTable(Cursor& statement, Draft& draft);
void ReadMacroChar(Cursor& statement, Draft& draft);
void ReadCmdTrace(Cursor& statement, Draft& draft);
void ReadList(Cursor& statement, Draft& draft);
void ReadCharset(Cursor& statement, Draft& draft);

void ReadWithoutEffect(const Parameter& parameter, Cursor& statement, Draft& draft);

}  // namespace trailgate
