#pragma once

#include <cstddef>
#include <string>

#include "connectors/postgres/connection.h"
#include "db/write_plan.h"

namespace trailgate::postgres {

// Sends a step's rows to a COPY that has begun, and ends it.
void SendCopyRows(Connection& connection, const WritePlan& plan, const RowStep& step);

// Replaces `array` with one column of a step's rows, as a binary text[].
void EncodeTextArray(const WritePlan& plan, const RowStep& rows, std::size_t column,
                     std::string& array);

// The text of a text[]. There is at least one value, and none is NULL.
[[nodiscard]] std::string TextArrayOf(std::span<const Value* const> values);

}  // namespace trailgate::postgres
