#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "params/draft.h"

// Which options of TABLE and MAP go together, and in which kind of group.
namespace trailgate {

// The options of one statement, each with its first place.
using GivenOptions = std::map<std::string_view, Location>;

// `keyword` is the TABLE or MAP that begins the statement.
void CheckPlace(const Token& keyword, const GivenOptions& given, const Draft& draft);

// For a TABLE below PASSTHRU. A toggle that drops operations is obeyed, and PASSTHRU gives way.
void CheckPassThrough(TableRule& rule, const GivenOptions& given, Draft& draft);

void RefuseInExceptionMap(const GivenOptions& given);

// For MAPEXCEPTION, or a MAP with EXCEPTIONSONLY, that begins at `where`.
[[nodiscard]] std::shared_ptr<const TableRule> AsExceptionMap(TableRule map,
                                                              const GivenOptions& given,
                                                              const Location& where);

}  // namespace trailgate
