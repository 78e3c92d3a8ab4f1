#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "db/publisher.h"

// Pieces of JSON, appended straight to a message. A JSON library would build an object for each.
namespace trailgate::json {

// With its quotes. Throws a RefusedChange unless `text` is UTF-8.
void AppendString(std::string& out, std::string_view text);

// The same, for the parts of a message that are made once.
[[nodiscard]] std::string String(std::string_view text);

// With its quotes.
void AppendBase64(std::string& out, std::string_view bytes);

// The same, of a binary value's canonical text.
void AppendBinary(std::string& out, std::string_view text);

void AppendInteger(std::string& out, std::int64_t number);
void AppendUnsigned(std::string& out, std::uint64_t number);

// Digit for digit; or as a string if JSON has no such number, as with NaN.
void AppendNumber(std::string& out, std::string_view text);

// Says which column a refusal is about.
[[nodiscard]] RefusedChange InColumn(const RefusedChange& refusal, std::string_view column);

}  // namespace trailgate::json
