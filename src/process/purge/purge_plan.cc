#include "process/purge/purge_plan.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "home/reader_position.h"
#include "home/status_file.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

std::filesystem::path FolderOf(const std::filesystem::path& trail) {
  return trail.has_parent_path() ? trail.parent_path() : ".";
}

// Letter case counts, as it does in the names of files.
bool RuleMatches(const PurgeRule& rule, const std::filesystem::path& path) {
  const std::string wanted = std::filesystem::path(rule.trails).filename();
  return fnmatch(wanted.c_str(), path.filename().c_str(), 0) == 0;
}

// By the trail's name, or by that of one of its files, as in aa0*.
bool RuleNames(const PurgeRule& rule, const std::filesystem::path& trail) {
  const auto matches = [&](const TrailFileInfo& file) { return RuleMatches(rule, file.path); };
  return SameTrail(FolderOf(rule.trails) / trail.filename(), trail) &&
         (RuleMatches(rule, trail) || std::ranges::any_of(ListTrailFiles(trail), matches));
}

void KeepFrom(PurgePlan& plan, std::uint32_t sequence, std::string reason, bool held_back) {
  if (sequence < plan.keep_from) {
    plan.keep_from = sequence;
    plan.reason = std::move(reason);
    plan.held_back = held_back;
  }
}

void KeepByRule(PurgePlan& plan, const PurgeRule& rule, const std::vector<TrailFileInfo>& files,
                Timestamp now) {
  const std::size_t kept = std::clamp<std::size_t>(rule.keep_files, 1, files.size());
  KeepFrom(plan, files[files.size() - kept].sequence, "MINKEEPFILES keeps it", false);
  const auto unnamed = std::ranges::find_if(
      files, [&](const TrailFileInfo& file) { return !RuleMatches(rule, file.path); });
  if (!RuleMatches(rule, plan.trail) && unnamed != files.end()) {
    KeepFrom(plan, unnamed->sequence, fmt::format("{} does not match it", rule.trails), false);
  }
  const auto young = std::ranges::find_if(
      files, [&](const TrailFileInfo& file) { return now - file.modified < rule.keep_for; });
  if (rule.keep_for.count() > 0 && young != files.end()) {
    KeepFrom(plan, young->sequence, "it is younger than MINKEEPHOURS or MINKEEPDAYS", false);
  }
}

}  // namespace

std::vector<std::filesystem::path> TrailsOf(const PurgeRule& rule) {
  std::vector<std::filesystem::path> trails = ListTrails(FolderOf(rule.trails));
  std::erase_if(trails,
                [&](const std::filesystem::path& trail) { return !RuleNames(rule, trail); });
  return trails;
}

PurgePlan PlanPurge(const std::filesystem::path& trail, const std::vector<PurgeRule>& rules,
                    const std::vector<Group>& groups, Timestamp now) {
  const std::vector<TrailFileInfo> files = ListTrailFiles(trail);
  if (files.empty()) {
    return {.trail = trail, .reason = "the trail has no files"};
  }
  PurgePlan plan{trail, files.back().sequence, "it is the last file"};
  bool needs_reader = false;
  for (const PurgeRule& rule : rules) {
    if (RuleNames(rule, trail)) {
      KeepByRule(plan, rule, files, now);
      needs_reader = needs_reader || rule.use_checkpoints;
    }
  }
  for (const Group& group : groups) {
    if (group.trail.empty() || !SameTrail(group.trail, trail)) {
      continue;
    }
    const std::uint32_t needed = NeededFrom(group).sequence;
    const std::string reader = fmt::format("{} {} ({})", ToString(group.kind), group.name,
                                           ToString(ReadStatus(group.name).state));
    plan.needs.push_back(fmt::format("{} needs it from file {}", reader, needed));
    KeepFrom(plan, std::max(needed, files.front().sequence), reader + " still needs it", true);
  }
  if (plan.needs.empty() && needs_reader) {
    KeepFrom(plan, files.front().sequence,
             "no Replicat or pump of this home has read it; add one, or write NOUSECHECKPOINTS",
             true);
  }
  return plan;
}

}  // namespace trailgate
