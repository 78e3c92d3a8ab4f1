#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/snapshot/table_storage.h"

// A part of a table is a run of its heaps' pages, written as "heap first_page end_page" for each.
// An end of 0 is the heap's own.
namespace trailgate::postgres {

// `by_pages`: the server can read a range of pages without scanning the rest.
[[nodiscard]] std::vector<std::string> SplitIntoParts(const TableStorage& table, std::size_t count,
                                                      bool by_pages);

// A query for `outputs` of the rows that `read` asks for.
[[nodiscard]] std::string SelectSql(const TableStorage& table, const TableRead& read,
                                    std::string_view outputs);

}  // namespace trailgate::postgres
