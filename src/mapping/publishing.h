#pragma once

#include <memory>

#include "db/publisher.h"
#include "mapping/describe_change.h"
#include "mapping/table_map.h"

// MAP statements whose target takes each change as a message.
namespace trailgate {

// It has whichever columns the statement gives it, and they take any value.
[[nodiscard]] std::shared_ptr<const TargetTable> TableToPublish(const TableRule& rule,
                                                                const TableSchema& source,
                                                                const TableName& name);

// Throws if the statement needs a database.
[[nodiscard]] PublishedTable DescribePublished(const TableMap& map);

// `row` is null for a TRUNCATE. Throws a ChangeFailure if the change cannot be published.
void Publish(ChangeEncoder& encoder, const SourceChange& change, const MappedRow* row,
             std::shared_ptr<Messages>& messages);

}  // namespace trailgate
