#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/result.h"
#include "db/snapshot.h"

// Sums of rows by bucket, from the hash functions of hash partitioning. Those are cheap, and the
// same in every version, since partitions survive an upgrade.
namespace trailgate::postgres {

// A WHERE clause that leaves the rows of the chosen buckets.
[[nodiscard]] std::string BucketFilterSql(const Buckets& buckets);

// `rows` is a query for the table's columns.
[[nodiscard]] std::string ChecksumsSql(const TableSchema& table, const Buckets& buckets,
                                       const std::string& rows);

[[nodiscard]] std::vector<BucketSum> ReadChecksums(const Result& result, const Buckets& buckets);

}  // namespace trailgate::postgres
