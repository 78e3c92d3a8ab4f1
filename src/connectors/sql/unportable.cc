#include "connectors/sql/unportable.h"

#include <fmt/core.h>

namespace trailgate::sql {

NotCarried ListUnportable(const std::vector<std::shared_ptr<const TableDefinition>>& tables) {
  NotCarried list{.kind = "parts of tables that only the source's engine has",
                  .remedy = "make them in the target's own terms"};
  for (const auto& table : tables) {
    for (const std::string& part : table->unportable) {
      list.names.push_back(fmt::format("{}: {}", ToString(table->name), part));
    }
  }
  return list;
}

}  // namespace trailgate::sql
