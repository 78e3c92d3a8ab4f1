#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/schema/definition.h"
#include "db/table_maker.h"

namespace trailgate::mysql {

// In the source's own words. Other indexes are left out if the table can stand without them,
// unless it is to be `complete`.
[[nodiscard]] std::string NativeCreateSql(const MySqlDefinition& like, const TableName& name,
                                          bool complete);

// From what any engine says of a table. Of its indexes it has only the primary key.
[[nodiscard]] std::string PortableCreateSql(const TableMaker::NewTable& table, bool for_mariadb);

// Each as it stands after ALTER TABLE ... ADD.
[[nodiscard]] std::vector<CreateTableText::Part> PortableIndexes(const TableMaker::NewTable& table,
                                                                 bool for_mariadb);

// With commas between them.
[[nodiscard]] std::string ColumnListSql(const TableDefinition& table,
                                        const std::vector<std::size_t>& columns);

}  // namespace trailgate::mysql
