#pragma once

#include <memory>
#include <span>
#include <vector>

#include "db/address.h"
#include "model/table_definition.h"

namespace trailgate {

// Reads how a source's tables are made. Changes nothing.
class DefinitionReader {
 public:
  virtual ~DefinitionReader() = default;

  // In the same order.
  [[nodiscard]] virtual std::vector<std::shared_ptr<const TableDefinition>> Define(
      std::span<const TableName> tables) = 0;

  // What belongs to these tables or their schemas, and is not made in `target`.
  [[nodiscard]] virtual std::vector<NotCarried> ListNotCarried(std::span<const TableName> tables,
                                                               const DatabaseAddress& target) = 0;
};

}  // namespace trailgate
