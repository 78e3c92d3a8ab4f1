#pragma once

#include <cstdint>
#include <optional>

#include "syntax/cursor.h"
#include "syntax/lexer.h"

namespace trailgate {

// In a parameter file, TABLE, MAP and SEQUENCE run over any number of lines to their semicolon.
// Every other statement, and every command, ends at a semicolon or with its line.
enum class Language : std::uint8_t { kParameters, kCommands };

// Whether a token at the start of a line can only begin a statement.
using StartsStatement = bool (*)(const Token& token);

// The next statement that is not empty, with its brackets checked; nothing at the end of the text.
// Macro definitions on the way are passed to the lexer. After an Error, the next call reads the
// statement that follows. With `starts_statement`, an open bracket continues any statement.
[[nodiscard]] std::optional<Cursor> ReadStatement(Lexer& lexer, Language language,
                                                  StartsStatement starts_statement = nullptr);

// `keyword` is the first token of the statement.
[[nodiscard]] Error MissingSemicolon(const Token& keyword);

}  // namespace trailgate
