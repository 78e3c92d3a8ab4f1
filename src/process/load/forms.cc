#include "process/load/forms.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "base/random_id.h"
#include "base/text.h"
#include "connectors/trails.h"
#include "home/group_lock.h"
#include "model/trail_name.h"
#include "params/load.h"
#include "trail/load_file.h"

namespace trailgate {
namespace {

// That of the file if it can be, or else one that is the same for this file every time.
std::string NameForTaskFile(const std::filesystem::path& file, GroupKind kind) {
  std::string stem = UpperCase(file.stem().native());
  if (IsGroupName(stem)) {
    const std::optional<Group> holder = FindGroup(stem);
    if (!holder || (holder->kind == kind && SameTrail(holder->parameter_file, file))) {
      return stem;
    }
  }
  const std::string path = std::filesystem::proximate(file);
  return fmt::format("L{:07X}", XXH3_64bits(path.data(), path.size()) & 0xFFFFFFFU);
}

void RefuseOutsideLoad(std::string_view what, const Location& where, const Group& group,
                       std::string_view instead) {
  throw Error(
      ErrorCode::kInvalidInput,
      fmt::format("{} is for a load, and {} was added to capture changes", what, group.name),
      fmt::format("{}; or delete the group, and run ADD EXTRACT {}, SOURCEISTABLE", instead,
                  group.name),
      where);
}

void RequireNoLoadParameters(const Group& group, const GroupSettings& settings) {
  if (settings.load.task) {
    RefuseOutsideLoad("SOURCEISTABLE", *settings.load.task, group, "remove it");
  }
  if (settings.load.use_snapshot) {
    RefuseOutsideLoad("USESNAPSHOT", *settings.load.use_snapshot, group, "remove it");
  }
  for (const GroupSettings::Trail& line : settings.trails) {
    if (line.load) {
      RefuseOutsideLoad("this file or task", line.where, group, "write EXTTRAIL or RMTTRAIL");
    }
  }
  for (const TableRule& rule : settings.rules) {
    if (!rule.predicate.empty()) {
      RefuseOutsideLoad("SQLPREDICATE", rule.predicate_where, group,
                        "choose changes with FILTER or WHERE");
    }
  }
}

void RequireNoTopics(const GroupSettings& task) {
  const auto check = [](const std::string& path, const Location& where) {
    if (IsKafkaTrail(path)) {
      throw Error(ErrorCode::kNotSupported, "a load task cannot use a trail in Kafka",
                  "name a file; or load with ADD TABLE or RELOAD TABLE", where);
    }
  };
  check(task.load.input, task.load.input_where);
  for (const GroupSettings::Trail& line : task.trails) {
    check(line.path, line.where);
  }
}

void SettleInput(Group& group, const LoadForm& form) {
  CheckTrailName(form.input, form.input_where);
  if (group.is_task) {
    group.trail = form.input.empty() ? SpoolOfTask(group.name) : form.input;
  } else if (!form.input.empty() && !SameTrail(form.input, group.trail)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} was added to read {}", group.name, group.trail.native()),
                "remove this line; or delete the group, and add it again", form.input_where);
  }
}

// To end on such a file would be to call the load done.
void RequireWholeLoad(const RunningGroup& running) {
  const std::filesystem::path& file = running.group.trail;
  const LoadForm& form = running.settings.load;
  const LoadFileState state = ExamineLoadFile(file);
  if (state == LoadFileState::kUnfinished) {
    throw Error(ErrorCode::kNotFound, fmt::format("the load in {} is not finished", file.native()),
                "wait for its Extract to end; if that has failed, run it again", form.input_where);
  }
  if (state == LoadFileState::kMissing &&
      (running.group.is_task || form.task || form.ends_at_runtime)) {
    throw Error(ErrorCode::kNotFound, fmt::format("{} has no files", file.native()),
                "run its Extract first, and name the file as that does", form.input_where);
  }
}

}  // namespace

std::string AddTaskOfFile(const std::filesystem::path& file, const GroupSettings& settings) {
  std::string name = settings.name.empty() ? NameForTaskFile(file, settings.kind)
                                           : CheckedGroupName(settings.name, settings.name_where);
  const GroupLock lock(name);
  if (FindGroup(name)) {
    return name;
  }
  Group group{.kind = settings.kind, .name = name, .id = RandomId(), .parameter_file = file};
  group.is_task = true;
  if (group.kind == GroupKind::kReplicat) {
    group.requested_checkpoint_table = LoadGlobals().checkpoint_table;
  }
  SaveGroup(group);
  return name;
}

void SettleLoadForm(RunningGroup& running) {
  Group& group = running.group;
  const LoadForm& form = running.settings.load;
  RunOptions& options = running.options;
  options.until_caught_up =
      options.until_caught_up || group.is_task || form.task || form.ends_at_runtime;
  if (group.is_task) {
    RequireNoTopics(running.settings);
  }
  if (group.kind == GroupKind::kExtract) {
    if (!group.is_task) {
      RequireNoLoadParameters(group, running.settings);
    }
    return;
  }
  SettleInput(group, form);
  const bool is_sent = group.is_task && form.input.empty();
  if (options.until_caught_up && !is_sent && !IsKafkaTrail(group.trail) &&
      !running.settings.check_only) {
    RequireWholeLoad(running);
  }
}

}  // namespace trailgate
