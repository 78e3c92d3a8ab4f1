#pragma once

#include <optional>
#include <string_view>

#include "db/address.h"
#include "syntax/variables.h"

namespace trailgate {

// Looks for a data source in $ODBCINI, ./odbc.ini, ~/.odbc.ini and /etc/odbc.ini, in that order.
// No ODBC driver is involved: the section only supplies the server and the login.
[[nodiscard]] std::optional<DatabaseAddress> FindDataSource(std::string_view name,
                                                            const Variables& variables,
                                                            const Location& where);

}  // namespace trailgate
