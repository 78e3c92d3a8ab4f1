#pragma once

#include "expr/call.h"

// The compile functions that function_table.cc lists. It has checked the number of arguments.
namespace trailgate {

[[nodiscard]] NodePtr CompileOperator(Call& call);
[[nodiscard]] NodePtr CompileLookupResult(Call& call);

// Makes a date or time into the canonical text of `target`, and refuses to lose any of it.
[[nodiscard]] NodePtr ForTimeTarget(NodePtr node, const ColumnType& target);

// Tests and choices.
[[nodiscard]] NodePtr CompileCase(Call& call);
[[nodiscard]] NodePtr CompileEval(Call& call);
[[nodiscard]] NodePtr CompileCoalesce(Call& call);
[[nodiscard]] NodePtr CompileValOneOf(Call& call);
[[nodiscard]] NodePtr CompileColTest(Call& call);
[[nodiscard]] NodePtr CompileColStat(Call& call);

// Text.
[[nodiscard]] NodePtr CompileStrCat(Call& call);
[[nodiscard]] NodePtr CompileStrNCat(Call& call);
[[nodiscard]] NodePtr CompileStrCmp(Call& call);
[[nodiscard]] NodePtr CompileStrCmpNull(Call& call);
[[nodiscard]] NodePtr CompileStrEq(Call& call);
[[nodiscard]] NodePtr CompileStrEqNull(Call& call);
[[nodiscard]] NodePtr CompileStrExt(Call& call);
[[nodiscard]] NodePtr CompileStrFind(Call& call);
[[nodiscard]] NodePtr CompileStrLen(Call& call);
[[nodiscard]] NodePtr CompileStrLTrim(Call& call);
[[nodiscard]] NodePtr CompileStrRTrim(Call& call);
[[nodiscard]] NodePtr CompileStrTrim(Call& call);
[[nodiscard]] NodePtr CompileStrSub(Call& call);
[[nodiscard]] NodePtr CompileStrUp(Call& call);
[[nodiscard]] NodePtr CompileStrLower(Call& call);

// Numbers and bytes.
[[nodiscard]] NodePtr CompileIdentity(Call& call);
[[nodiscard]] NodePtr CompileRound(Call& call);
[[nodiscard]] NodePtr CompileNumStr(Call& call);
[[nodiscard]] NodePtr CompileStrNum(Call& call);
[[nodiscard]] NodePtr CompileNumBin(Call& call);
[[nodiscard]] NodePtr CompileBinary(Call& call);
[[nodiscard]] NodePtr CompileBinToHex(Call& call);
[[nodiscard]] NodePtr CompileHexToBin(Call& call);
[[nodiscard]] NodePtr CompileBinToBase64(Call& call);
[[nodiscard]] NodePtr CompileSha1(Call& call);
[[nodiscard]] NodePtr CompileHmacSha256(Call& call);
[[nodiscard]] NodePtr CompileHighVal(Call& call);
[[nodiscard]] NodePtr CompileLowVal(Call& call);

// Dates.
[[nodiscard]] NodePtr CompileDate(Call& call);
[[nodiscard]] NodePtr CompileDateDiff(Call& call);
[[nodiscard]] NodePtr CompileDateNow(Call& call);

// The record.
[[nodiscard]] NodePtr CompileBefore(Call& call);
[[nodiscard]] NodePtr CompileAfter(Call& call);
[[nodiscard]] NodePtr CompileBeforeAfter(Call& call);
[[nodiscard]] NodePtr CompileRange(Call& call);
[[nodiscard]] NodePtr CompileDbFunction(Call& call);

// The environment.
[[nodiscard]] NodePtr CompileGetEnv(Call& call);
[[nodiscard]] NodePtr CompileToken(Call& call);
[[nodiscard]] NodePtr CompileDdl(Call& call);

}  // namespace trailgate
