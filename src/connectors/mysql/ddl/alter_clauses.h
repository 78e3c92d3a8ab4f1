#pragma once

#include <string>
#include <vector>

#include "connectors/sql/alteration.h"

// The parts of ALTER TABLE for neutral changes. They need no server.
namespace trailgate::mysql {

struct AlterClauses {
  std::vector<std::string> now;
  // For a second statement: the real defaults of columns that were added with the old rows' values.
  std::vector<std::string> later;
};

// Sets `type_sql` and `retypes`. A column that the change does not name is retyped too where it
// must be to fit a new key, or to leave room in the row.
void ChooseColumnTypes(const sql::PresentTable& table, sql::Alteration& change, bool for_mariadb);

// Without foreign keys. Throws ChangeRefused.
[[nodiscard]] AlterClauses ClausesFor(const sql::Alteration& change, const TableName& table,
                                      bool for_mariadb);

}  // namespace trailgate::mysql
