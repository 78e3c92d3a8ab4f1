#include "connectors/mysql/capture/logged_queries.h"

#include "base/stop.h"

namespace trailgate::mysql {
namespace {

constexpr std::size_t kKeptQueryBytes = std::size_t{1} << 20;

}  // namespace

void ForEachQuery(Connection& control, const binlog::EventGroup& group, const QueryTaker& take) {
  if (!group.is_wanted) {
    return;
  }
  std::string buffer;
  GroupEvents events(control, group);
  while (const binlog::Event* const event = events.Next()) {
    if (event->role == binlog::Role::kQuery) {
      take(binlog::ParseQuery(*event, buffer));
    }
  }
}

QueryReader::QueryReader(Connection& control, binlog::LogPosition start, bool starts_by_gtid)
    : control_(control),
      reader_(control, std::move(start),
              {.starts_by_gtid = starts_by_gtid,
               .wants = [](std::string_view, std::string_view) { return false; },
               .keep_bytes = kKeptQueryBytes}) {}

void QueryReader::ReadUntil(const std::function<bool(const binlog::LogPosition& position)>& is_end,
                            const QueryTaker& take) {
  while (!is_end(Position())) {
    ThrowIfStopRequested();
    if (reader_.Advance(std::chrono::seconds(1)) == GroupReader::Step::kGroup) {
      ForEachQuery(control_, Group(), take);
    }
  }
}

}  // namespace trailgate::mysql
