#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "connectors/postgres/connection.h"
#include "db/snapshot.h"

namespace trailgate::postgres {

// Where a table's rows lie: in itself, or in its partitions.
struct TableStorage {
  struct Heap {
    Oid id = 0;
    TableName name;
    std::uint64_t pages = 0;
  };

  TableName name;
  bool partitioned = false;
  bool has_generated_columns = false;
  // Reading its heaps by their own names is allowed, and gives the same rows.
  bool heaps_are_readable = true;
  // In order of id.
  std::vector<Heap> heaps;
  SnapshotReader::Size size;
};

// Locks the table until the savepoint is rolled back. Throws SnapshotTooOld unless its rows are
// still where the transaction's snapshot has them.
[[nodiscard]] TableStorage LockTableStorage(Connection& connection, const TableName& name);

// The error for a read of `table` that has failed.
[[nodiscard]] Error ReadError(const Connection& connection, const TableName& table,
                              const Result& failure);

}  // namespace trailgate::postgres
