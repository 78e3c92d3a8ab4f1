#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "base/log.h"
#include "mapping/routing.h"
#include "mapping/table_map.h"

namespace trailgate {

// A target that nothing defines: it has whichever columns the statement gives it, and they take any
// value.
[[nodiscard]] std::shared_ptr<const TargetTable> TableOfRule(const TableRule& rule,
                                                             const TableSchema& source,
                                                             const TableName& name);

// Whether an Extract or pump has given the table another name, as it may have to others too.
[[nodiscard]] bool WasRenamedInCapture(const TableSchema& table);

// RoutesFor(), with the names that the tables have in an Extract's trails.
[[nodiscard]] std::vector<Route> CaptureRoutes(const GroupSettings& settings,
                                               const ListedTable& source, Log& log);

// `source` under the name that such a route gives it.
[[nodiscard]] ListedTable ListedInTrail(const ListedTable& source, const TableName& written);

// An Extract's TABLE statements at run time. Each maps a source table to a table in a trail.
class CaptureRules {
 public:
  struct Output {
    Output(const RuleContext& context, const TableRule& rule,
           std::shared_ptr<const TableSchema> keyed_source,
           std::shared_ptr<const TargetTable> target);

    // The row as the trail gets it, made from `change`. Tokens are placed in `storage`.
    [[nodiscard]] RowRecord ToRecord(const MappedRow& row, const RowRecord& change,
                                     Storage& storage);

    // The statement's tokens for the last change, then those of `inherited` with other names.
    [[nodiscard]] std::span<const Value> Tokens(std::span<const Value> inherited, Storage& storage);

    // With KEYCOLS as its key.
    std::shared_ptr<const TableSchema> source;
    TableMap map;
    // Indexes into the source's token names.
    std::vector<std::size_t> kept_tokens;
    // Null if the statement only fires events.
    std::shared_ptr<const TableSchema> written;
  };

  // All must outlive it.
  explicit CaptureRules(const RuleContext& context);

  // In the order of RoutesFor().
  [[nodiscard]] std::deque<Output>& OutputsFor(const TableSchema& source);

  [[nodiscard]] bool FollowsTruncate(const Output& output) const;

 private:
  struct Resolved {
    std::shared_ptr<const TableSchema> captured;
    std::deque<Output> outputs;
  };

  [[nodiscard]] const TableSchema* Definition(const TableRule& rule,
                                              const TableSchema& source) const;

  RuleContext context_;
  const GroupSettings& settings_;
  CaptureOrigin origin_;
  std::unordered_map<const TableSchema*, Resolved> tables_;
};

}  // namespace trailgate
