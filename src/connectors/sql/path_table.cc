#include "connectors/sql/path_table.h"

#include <fmt/core.h>

#include "connectors/sql/checkpoint_table.h"

namespace trailgate::sql {

TableName PathTableOf(const TableName& checkpoint_table) {
  return TableBeside(checkpoint_table, "_paths");
}

Error NotAPathTable(const TableName& table) {
  return {ErrorCode::kInUse,
          fmt::format("table {} exists and is not Trailgate's record of paths", ToString(table)),
          "rename it, or give the checkpoint table another name"};
}

}  // namespace trailgate::sql
