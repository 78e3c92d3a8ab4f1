#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "model/collation.h"
#include "model/table_name.h"

namespace trailgate::mysql {

// How the server compares a column of this type and collation.
[[nodiscard]] Collation KeyCollation(Connection& connection, const std::string& type,
                                     const std::string& collation);

// How the server compares each of these columns, by its own tables. One that holds no free text
// compares exactly, and nothing is known of one that is gone.
[[nodiscard]] std::vector<Collation> ReadKeyCollations(Connection& connection,
                                                       const TableName& table,
                                                       const std::vector<std::string>& columns);

}  // namespace trailgate::mysql
