#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "connectors/mysql/schema/definition.h"
#include "connectors/sql/present_table.h"
#include "db/table_maker.h"

namespace trailgate::mysql {

[[nodiscard]] bool IsStorableName(const std::string& name);

// The type of each column.
[[nodiscard]] std::vector<std::string> TypesSql(const TableDefinition& table, bool for_mariadb);

// Under any other, 'a', 'A' and 'a ' could be one key.
[[nodiscard]] std::string_view ExactCollation(bool for_mariadb);

// It is kept outside the row, and only its start can be indexed.
[[nodiscard]] bool IsLongType(const std::string& type);

// " DEFAULT ...". Empty if the column has none, or one that the type cannot hold.
[[nodiscard]] std::string DefaultSql(const TableDefinition::Column& column,
                                     const std::string& type);

// MySQL's counter must be the start of a key.
[[nodiscard]] bool CountsByPrimaryKey(const TableDefinition& table, std::size_t column);

[[nodiscard]] std::string PortableColumnSql(const TableDefinition& table, std::size_t place,
                                            const std::string& type);

// In the source's own words. Other indexes are left out if the table can stand without them,
// unless it is to be `complete`.
[[nodiscard]] std::string NativeCreateSql(const MySqlDefinition& like, const TableName& name,
                                          bool complete);

// From what any engine says of a table. Of its indexes it has only the primary key, unless it is to
// be `complete`.
[[nodiscard]] std::string PortableCreateSql(const TableMaker::NewTable& table, bool for_mariadb,
                                            bool complete);

// Each as it stands after ALTER TABLE ... ADD.
[[nodiscard]] std::vector<CreateTableText::Part> PortableIndexes(const TableMaker::NewTable& table,
                                                                 bool for_mariadb);

// With commas between them.
[[nodiscard]] std::string ColumnListSql(const TableDefinition& table,
                                        const std::vector<std::size_t>& columns);

// It has the source's name for the key.
[[nodiscard]] sql::PresentTable::Link LinkFor(const TableMaker::NewTable& table,
                                              const TableDefinition::ForeignKey& key,
                                              const TableName& parent);

// A foreign key's name is unique within a database. This is for when `wanted` is taken.
[[nodiscard]] std::string SpareLinkName(const sql::PresentTable::Link& link,
                                        const std::string& wanted);

// Gives it the name that it is to have. False if its table has a key of that name already.
[[nodiscard]] bool ChooseLinkName(Connection& connection, sql::PresentTable::Link& link);

[[nodiscard]] std::string AddLinkSql(const sql::PresentTable::Link& link);

}  // namespace trailgate::mysql
