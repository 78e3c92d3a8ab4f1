#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "connectors/json/format.h"
#include "db/publisher.h"

namespace trailgate::json {

// Writes the changes of one table. All that they have in common is made once.
class Envelope {
 public:
  virtual ~Envelope() = default;

  // On one line. `position` is the change's id. After a RefusedChange, `out` may hold a part.
  virtual void Append(std::string& out, const PublishedChange& change,
                      std::string_view position) = 0;
};

class DebeziumEnvelope : public Envelope {
 public:
  // The message's key: the key columns of `image`, which has them all.
  virtual void AppendKey(std::string& out, std::span<const Value> image) = 0;
};

[[nodiscard]] std::unique_ptr<Envelope> MakeGoldenGateEnvelope(const PublishedTable& table,
                                                               const Format& format);

[[nodiscard]] std::unique_ptr<DebeziumEnvelope> MakeDebeziumEnvelope(const PublishedTable& table,
                                                                     const Format& format);

// schema.table, or the table alone if it has no schema. Nothing is quoted.
[[nodiscard]] inline std::string FullName(const TableName& table) {
  return table.schema.empty() ? table.name : table.schema + '.' + table.name;
}

}  // namespace trailgate::json
