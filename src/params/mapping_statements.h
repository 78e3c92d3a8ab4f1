#pragma once

#include "params/draft.h"
#include "syntax/cursor.h"

// Readers, as in statements.h, for the parameters that shape what TABLE and MAP do.
namespace trailgate {

void ReadToggle(const Parameter& parameter, Cursor& statement, Draft& draft);
void ReadTableExclusion(Cursor& statement, Draft& draft);
void ReadSchemaExclusion(Cursor& statement, Draft& draft);
void ReadWildcardsOnly(Cursor& statement, Draft& draft);
void ReadColumnMatch(Cursor& statement, Draft& draft);
void ReadDefinitionsFile(Cursor& statement, Draft& draft);
void ReadReplaceBadChar(Cursor& statement, Draft& draft);
void ReadReplaceBadDate(Cursor& statement, Draft& draft);
void ReadQuoteStyle(Cursor& statement, Draft& draft);
void ReadNameMatch(Cursor& statement, Draft& draft);

}  // namespace trailgate
