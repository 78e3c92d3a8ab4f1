#pragma once

#include <functional>
#include <optional>
#include <span>

#include "model/pattern.h"
#include "params/settings.h"

// How the TARGET of a MAP leads from a source table to a target table, and back.
namespace trailgate {

// The name that `target` gives for `source`, with each * filled in.
[[nodiscard]] TablePattern TargetNameFor(const TablePattern& target, const TableName& source);

// The same for a MAP. Where a wildcard would give a history table a name that some engine cannot
// have, it is shortened, unless the target `has` a table of that name.
[[nodiscard]] TablePattern TargetNameFor(const TableRule& rule, const TableName& source,
                                         const std::function<bool(const TablePattern&)>& has);

// As much of `name` as lets the two have at most `longest` bytes.
[[nodiscard]] std::string WithSuffix(std::string_view name, std::string_view suffix,
                                     std::size_t longest);

// The table that a name without wildcards means. Where tables have no schema, it is ignored.
[[nodiscard]] std::optional<TableName> FindTable(const TablePattern& name,
                                                 std::span<const ListedTable> tables,
                                                 bool exactly = false);

// Whether the rule could bring rows to `target` from any table other than `source`.
[[nodiscard]] bool MayFeedFromElsewhere(const TableRule& rule, const Exclusions& exclusions,
                                        const TableName& target,
                                        const std::optional<ListedTable>& source);

}  // namespace trailgate
