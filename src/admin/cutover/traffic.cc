#include "admin/cutover/traffic.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "admin/catch_up.h"
#include "admin/start_commands.h"
#include "connectors/trails.h"
#include "home/keys.h"
#include "home/launch.h"
#include "home/layout.h"
#include "home/status_file.h"
#include "model/ddl.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kSilentMarkerWait{5};

std::vector<const Group*> GroupsOfFeed(const Feed& feed) {
  std::vector<const Group*> groups;
  groups.reserve(feed.upstream.size() + 1);
  for (const Stage& stage : feed.upstream) {
    groups.push_back(&stage.group);
  }
  groups.push_back(&feed.replicat.group);
  return groups;
}

std::vector<const TableName*> TablesChangedBy(const Record& record) {
  std::vector<const TableName*> tables;
  if (const auto* const row = std::get_if<RowRecord>(&record)) {
    tables.push_back(&row->schema->table.name);
  } else if (const auto* const truncate = std::get_if<TruncateRecord>(&record)) {
    for (const TruncatedTable& table : truncate->tables) {
      tables.push_back(&table.schema->table.name);
    }
  } else if (const auto* const change = std::get_if<DdlRecord>(&record)) {
    tables.push_back(&change->ddl->table.name);
  }
  return tables;
}

}  // namespace

File LockCutover(const Group& group) {
  File lock(WithFolder(GroupPath(kProcessFolder, group.name, ".cutover")), O_RDWR | O_CREAT);
  if (!lock.TryLock()) {
    throw Error(ErrorCode::kInUse,
                fmt::format("another cut-over or teardown of {} is running", group.name),
                "wait for it to end");
  }
  return lock;
}

std::vector<std::string> GroupNamesOf(const Feed& feed) {
  std::vector<std::string> names;
  for (const Group* const group : GroupsOfFeed(feed)) {
    names.push_back(group->name);
  }
  return names;
}

void StartMissing(std::span<const std::string> groups) {
  for (const std::string& name : groups) {
    if (!IsAlive(ReadStatus(name))) {
      Launch({name});
      AwaitStart(name);
    }
  }
}

void FollowMarker(const Feed& feed, std::optional<std::chrono::seconds> patience, Log& log) {
  const Deadline limit(patience.value_or(std::chrono::seconds(0)));
  for (const Group* const group : GroupsOfFeed(feed)) {
    std::optional<Deadline> silence(kSilentMarkerWait);
    const auto meanwhile = [&] {
      if (patience && limit.Passed()) {
        throw Error(ErrorCode::kUnavailable,
                    fmt::format("the marker has not passed {} after {} seconds", group->name,
                                patience->count()),
                    fmt::format("see what it is doing with INFO {}, and try again", group->name));
      }
      if (silence && silence->Passed()) {
        const std::string trouble = TroubleOf(ReadStatus(group->name));
        log.Info(fmt::format("Waiting for {} to catch up{}{}.", group->name,
                             trouble.empty() ? "" : ": ", trouble));
        silence.reset();
      }
    };
    if (group->trail.empty()) {
      CatchUpExtract(group->name, meanwhile);
    } else {
      CatchUpReader(*group, meanwhile, log);
    }
  }
}

ChangeWatch::ChangeWatch(const Feed& feed, std::span<const TableFlow> flows)
    : trail_(OpenTrailReader(feed.replicat.group.trail, LoadKey)) {
  trail_->Seek(trail_->DurableEnd());
  for (const TableFlow& flow : flows) {
    tables_.insert(flow.Pair().source);
  }
}

std::optional<TableName> ChangeWatch::FindChange() {
  const TrailPosition end = trail_->DurableEnd();
  RecordBatch batch;
  while (trail_->Position() < end && trail_->Read(batch)) {
    for (const Record& record : batch.records) {
      for (const TableName* const table : TablesChangedBy(record)) {
        if (tables_.contains(*table)) {
          return *table;
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace trailgate
