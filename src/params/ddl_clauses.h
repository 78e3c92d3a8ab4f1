#pragma once

#include <string_view>

#include "params/draft.h"
#include "syntax/cursor.h"

// The INCLUDE and EXCLUDE clauses of DDL, DDLERROR and DDLSUBST.
namespace trailgate {

inline constexpr std::string_view kDdlConditions =
    "MAPPED UNMAPPED OTHER ALL OPTYPE OBJTYPE OBJNAME INSTR INSTRWORDS INSTRCOMMENTS "
    "INSTRCOMMENTSWORDS SOURCECATALOG ALLCATALOGS ALLOWEMPTYOBJECT ALLOWEMPTYOWNER STAYMETADATA "
    "EVENTACTIONS";

// Adds one to `filter`, if one comes next.
bool AcceptDdlClause(Cursor& statement, DdlFilter& filter, Draft& draft);

// Whether it asks for a kind of object or operation that no source captures.
[[nodiscard]] bool CanNeverMatch(const DdlClause& clause);

}  // namespace trailgate
