#pragma once

#include <string_view>

#include "params/draft.h"
#include "syntax/cursor.h"

// Readers, as in statements.h, for the parameters about schema changes.
namespace trailgate {

inline constexpr std::string_view kDdlErrorOptions =
    "ABEND DISCARD IGNORE RETRYOP MAXRETRIES RETRYDELAY IGNOREMISSINGOBJECTS "
    "ABENDONMISSINGOBJECTS";

void ReadDdl(Cursor& statement, Draft& draft);
void ReadDdlError(Cursor& statement, Draft& draft);
void ReadDdlOptions(Cursor& statement, Draft& draft);
void ReadDdlSubstitution(Cursor& statement, Draft& draft);

// Of DDLOPTIONS.
[[nodiscard]] bool IsDdlOption(const Token& token);

// At the end of a group's file: checks them against the rest, and gives them to the group.
void CompleteDdl(Draft& draft);

}  // namespace trailgate
