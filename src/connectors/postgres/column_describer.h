#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/decoder.h"

namespace trailgate::postgres {

// Completes the columns of pgoutput's descriptions from the catalog.
class ColumnDescriber {
 public:
  explicit ColumnDescriber(Connection& connection) : connection_(connection) {}

  // With a transaction, a primary key that was added after it does not count.
  [[nodiscard]] std::vector<Column> Describe(const Relation& relation,
                                             std::uint64_t transaction_id = 0);

 private:
  // Unless all are the server's own, which never change, and have been met.
  void ReadTypes(const Relation& relation);
  [[nodiscard]] bool HasGeneratedColumns(const Relation& relation);
  void AddCatalogFacts(const Relation& relation, std::uint64_t transaction_id,
                       std::vector<Column>& columns);

  Connection& connection_;
  // By id and modifier.
  std::map<std::pair<Oid, std::int32_t>, ColumnType> types_;
};

}  // namespace trailgate::postgres
