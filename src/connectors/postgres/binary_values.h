#pragma once

#include <cstddef>
#include <string_view>

#include "connectors/postgres/result.h"
#include "connectors/postgres/wire.h"

// The server takes a number or a time several times as fast in binary as in text.
namespace trailgate::postgres {

// Appends a value's length and its binary form. Returns false for a text that is not in the plain,
// canonical form, such as " 12" or "infinity": the server must read that one, or refuse it.
using BinaryWriter = bool (*)(MessageWriter& out, std::string_view text);

// A writer needs room for the text's size and this much more.
inline constexpr std::size_t kMostBinaryOverhead = 16;

// Null for a type whose values go as text.
[[nodiscard]] BinaryWriter BinaryWriterFor(Oid type);

}  // namespace trailgate::postgres
