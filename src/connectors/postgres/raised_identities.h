#pragma once

#include <string>
#include <string_view>

// The source's record of the replica identity that each table had before Trailgate set it to FULL,
// so that a teardown can give it back.
namespace trailgate::postgres {

// Its columns are table_id, identity and index_id.
inline constexpr std::string_view kRaisedIdentityTable = "raised_identity";

[[nodiscard]] std::string CreateRaisedIdentitiesSql(std::string_view schema);

// Records the present identity of the table whose OID the expression `table` gives.
[[nodiscard]] std::string NoteIdentitySql(std::string_view schema, std::string_view table);

}  // namespace trailgate::postgres
