#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "expr/call.h"

// What @GETENV and @TOKEN are made of. None of it is for a compilation that only checks.
namespace trailgate {

using Change = const ChangeContext&;

[[nodiscard]] NodePtr CountFact(const Call& call, Varies varies,
                                std::function<std::uint64_t(Change)> read);

// NULL where the text is empty.
[[nodiscard]] NodePtr WordFact(const Call& call, std::string_view (*read)(Change));

// Throws if `value` is empty.
[[nodiscard]] NodePtr FixedFact(const Call& call, std::string_view value,
                                std::string_view reason_if_empty = {});

[[nodiscard]] Error UnavailableFact(const Call& call, std::string_view reason);

[[nodiscard]] const ProcessFacts& ProcessOf(const Call& call);
[[nodiscard]] const TableSchema& TableOf(const Call& call);

}  // namespace trailgate
