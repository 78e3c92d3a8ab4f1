#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/capture/source_catalog.h"

// What capture needs of a server and a login. Each problem has what mends it as its remedy.
namespace trailgate::mysql {

// Settings under which changes to these tables would not be logged, or not so as to be read.
[[nodiscard]] std::vector<Error> FindSettingProblems(Connection& connection,
                                                     const std::vector<CatalogTable>& tables);

// Settings under which capture works until something ordinary happens.
[[nodiscard]] std::vector<Error> FindSettingRisks(Connection& connection);

[[nodiscard]] std::vector<Error> FindGrantProblems(Connection& connection,
                                                   const std::vector<CatalogTable>& tables);

// Throws all of FindSettingProblems() as one.
void RequireSettings(Connection& connection, const std::vector<CatalogTable>& tables);

// How long the server keeps its log, in words.
[[nodiscard]] std::string DescribeRetention(Connection& connection);

}  // namespace trailgate::mysql
