#pragma once

#include <span>

#include "copy/verify/routes.h"

// Which columns of a subject are compared, and how its rows are told apart.
namespace trailgate::verify {

// Sets the table, the columns and the key. Throws if nothing is left to compare.
void ChooseColumns(std::span<const Route> routes, Subject& subject);

// The place of a column of the target table, if the subject has it.
[[nodiscard]] std::optional<std::size_t> PlaceOf(const Subject& subject, std::size_t column);

// Adds every other column that can be written, so that a row can be put back as it was.
void AddRemainingColumns(std::span<const Route> routes, Subject& subject);

// Throws if the table does not say which version of a row is the last.
void AddHistoryColumns(std::span<const Route> routes, Subject& subject);

// Makes allowance for other Replicats that write to the table.
void AllowForRivals(const Feed& feed, std::span<const Route> routes, Subject& subject);

}  // namespace trailgate::verify
