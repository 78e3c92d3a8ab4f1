#include "connectors/postgres/snapshot/checksums.h"

#include <fmt/format.h>

#include <span>

#include "connectors/postgres/connection.h"

namespace trailgate::postgres {
namespace {

// The server evaluates a chain of operators recursively.
constexpr std::size_t kHashesInChain = 40;

// Empty if only its text tells all values apart. The types' own hashes mostly do not: 1.0 equals
// 1.00, and those of 64-bit values fold them to 32 bits. An integer is therefore given as the seed.
std::string CheapHashSql(const Column& column, std::size_t number) {
  const std::string name = Identifier(column.name);
  const ColumnType& type = column.type;
  if (type.logical == LogicalType::kInteger) {
    return fmt::format("hashint4extended({}, {}::int8)", number, name);
  }
  if (type.logical == LogicalType::kUuid) {
    return fmt::format("uuid_hash_extended({}, {})", name, number);
  }
  if (type.logical != LogicalType::kText ||
      (type.padded && type.length == ColumnType::kUnlimited)) {
    return "";
  }
  if (type.padded) {
    return fmt::format(R"(hashbpcharextended({} COLLATE "C", {}))", name, number);
  }
  // Before version 12, the type `name` takes no collation.
  return fmt::format(R"(hashtextextended({}::text COLLATE "C", {}))", name, number);
}

// A float's digits depend on the version, and its bits do not.
std::string ShownSql(const Column& column) {
  const std::string name = Identifier(column.name);
  if (column.type.logical == LogicalType::kFloat32) {
    return fmt::format("float4send({})", name);
  }
  return column.type.logical == LogicalType::kFloat64 ? fmt::format("float8send({})", name) : name;
}

std::string HashSql(std::span<const Column> columns) {
  std::vector<std::string> hashes;
  std::vector<std::string> shown;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::string hash = CheapHashSql(columns[index], index + 1);
    if (hash.empty()) {
      shown.push_back(ShownSql(columns[index]));
    } else {
      hashes.push_back(fmt::format("coalesce({}, 0)", hash));
    }
  }
  if (!shown.empty()) {
    hashes.push_back(
        fmt::format(R"(hashtextextended(ROW({})::text COLLATE "C", 0))", fmt::join(shown, ", ")));
  }
  std::vector<std::string> chains;
  for (std::span rest(hashes); !rest.empty();) {
    const std::span chain = rest.first(std::min(rest.size(), kHashesInChain));
    chains.push_back(fmt::format("({})", fmt::join(chain, " # ")));
    rest = rest.subspan(chain.size());
  }
  return fmt::format("({})", fmt::join(chains, " # "));
}

std::string BucketSql(const Buckets& buckets) {
  return fmt::format("({} & {})::int4", HashSql(buckets.key), buckets.chosen.size() - 1);
}

}  // namespace

std::string BucketFilterSql(const Buckets& buckets) {
  std::string bits;
  for (const bool chosen : buckets.chosen) {
    bits += chosen ? '1' : '0';
  }
  return fmt::format("WHERE get_bit(B'{}', {}) = 1", bits, BucketSql(buckets));
}

// A row's hash is hashed again. Otherwise two rows could swap a value and leave the sum as it was.
std::string ChecksumsSql(const TableSchema& table, const Buckets& buckets,
                         const std::string& rows) {
  // The planner expects a group for each key, and so might sort the table.
  return fmt::format(
      R"(SET LOCAL enable_sort = off;
         SELECT {} AS bucket, count(*) AS row_count,
                (sum(hashint4extended(0, {})) % 9223372036854775783)::int8 AS hashes
         FROM ({}) AS rows GROUP BY 1)",
      BucketSql(buckets), HashSql(table.columns), rows);
}

std::vector<BucketSum> ReadChecksums(const Result& result, const Buckets& buckets) {
  std::vector<BucketSum> sums(buckets.chosen.size());
  for (const ResultRow& row : result.Rows()) {
    sums.at(row.Integer("bucket")) = {static_cast<std::uint64_t>(row.Integer("row_count")),
                                      static_cast<std::uint64_t>(row.Integer("hashes"))};
  }
  return sums;
}

}  // namespace trailgate::postgres
