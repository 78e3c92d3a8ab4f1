#include "connectors/postgres/type_check.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <array>
#include <string>
#include <vector>

#include "connectors/postgres/row_encoding.h"
#include "connectors/postgres/target_catalog.h"

namespace trailgate::postgres {
namespace {

constexpr const char* kTypeCheckStatement = "trailgate_types";

std::string AlteredTablesSql() {
  return fmt::format(R"(
    SELECT FROM (SELECT pg_catalog.to_regclass(pg_catalog.unnest(
                          $1::pg_catalog.text::pg_catalog.text[]))::pg_catalog.oid AS id,
                        pg_catalog.unnest($2::pg_catalog.text::numeric[]) AS digest) AS wanted
    WHERE digest OPERATOR(pg_catalog.<>) (
      SELECT {} FROM pg_catalog.pg_attribute a
      WHERE a.attrelid OPERATOR(pg_catalog.=) wanted.id
        AND a.attnum OPERATOR(pg_catalog.>) 0 AND NOT a.attisdropped))",
                     kTypesDigestSql);
}

}  // namespace

void TypeCheck::Send(const WritePlan& plan, Pipeline& pipeline) {
  absl::flat_hash_set<const TargetTable*> met;
  std::vector<std::string> names;
  std::vector<std::string> digests;
  for (const WriteStep& step : plan.steps) {
    const auto* const rows = std::get_if<RowStep>(&step);
    if (rows != nullptr && met.insert(rows->shape->table.get()).second) {
      const auto& table = dynamic_cast<const PostgresTable&>(*rows->shape->table);
      names.push_back(Identifier(table.name));
      digests.push_back(table.types_digest);
    }
  }
  if (names.empty()) {
    return;
  }
  if (!is_prepared_) {
    pipeline.Prepare(kTypeCheckStatement, AlteredTablesSql(), 0, is_prepared_);
  }
  const std::array arrays = {TextArrayOf(names), TextArrayOf(digests)};
  pipeline.Execute(kTypeCheckStatement, std::array{Value(arrays[0]), Value(arrays[1])},
                   {.why_to_reconnect = "a table of the target has been altered"});
}

}  // namespace trailgate::postgres
