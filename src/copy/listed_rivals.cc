#include "copy/listed_rivals.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "connectors/open.h"
#include "copy/checkpoint_key.h"
#include "copy/seat.h"
#include "copy/table_flow.h"
#include "home/cutover_record.h"
#include "home/settings_of_group.h"

namespace trailgate {
namespace {

// The groups in the default checkpoint table, and in the Replicat's own. Two homes may use a name.
std::map<TableName, std::vector<std::string>> ListCheckpoints(const Group& replicat,
                                                              Target& target) {
  std::vector<std::optional<TablePattern>> names = {std::nullopt};
  if (replicat.checkpoint_table) {
    names.emplace_back(PatternOf(*replicat.checkpoint_table));
  }
  std::map<TableName, std::vector<std::string>> listed;
  for (const std::optional<TablePattern>& name : names) {
    if (const std::optional<CheckpointTable> table = target.FindCheckpointTable(name)) {
      listed[table->name] = table->groups;
      std::erase_if(listed[table->name],
                    [](const std::string& group) { return group.ends_with(kSeatSuffix); });
    }
  }
  return listed;
}

// Returns whether the feed now knows what the group writes.
bool TakeAccountOf(const Group& group, Feed& feed) {
  if (group.id == feed.replicat.group.id || IsReversed(group) ||
      std::ranges::count(feed.rivals, group.name, &GroupSettings::name) > 0) {
    return true;
  }
  try {
    feed.rivals.push_back(LoadSettingsOf(group));
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> AddListedRivals(Feed& feed) {
  const std::unique_ptr<Target> target = OpenTarget(feed.Target());
  const std::vector<Group> groups = ListGroups();
  std::vector<std::string> strangers;
  for (auto& [table, names] : ListCheckpoints(feed.replicat.group, *target)) {
    for (const Group& group : groups) {
      const auto name = std::ranges::find(names, group.name);
      // At its first start, a group stores its checkpoint a moment before it records where.
      const bool is_own = group.id == feed.replicat.group.id && group.checkpoint_table == table;
      if (name != names.end() && group.checkpoint_table.value_or(table) == table &&
          (is_own ||
           target->LoadCheckpoint({table, group.name, CheckpointKeyOf(group).group_id})) &&
          TakeAccountOf(group, feed)) {
        names.erase(name);
      }
    }
    for (const std::string& name : names) {
      strangers.push_back(fmt::format("{} in {}", name, ToString(table)));
    }
  }
  return strangers;
}

}  // namespace trailgate
