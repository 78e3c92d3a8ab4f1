#pragma once

#include <cstdint>

#include "params/draft.h"
#include "syntax/cursor.h"

// The parameters and options of a parallel Replicat.
namespace trailgate {

// APPLY_PARALLELISM, and its MIN_ and MAX_ forms.
void ReadApplyParallelism(Cursor& statement, Draft& draft);

// What follows THREAD, THREADRANGE or COORDINATED in a MAP.
void ParseThreading(const Token& keyword, Cursor& statement, Threading& threading);

[[nodiscard]] std::uint32_t TakeThreadCount(Cursor& cursor);

}  // namespace trailgate
