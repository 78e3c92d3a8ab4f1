#include "home/group.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "home/cutover_record.h"
#include "home/discard_file.h"
#include "home/group_note.h"
#include "home/held_tables.h"
#include "home/layout.h"
#include "home/state_file.h"
#include "home/status_file.h"
#include "home/unbooked_change.h"
#include "model/trail_name.h"

namespace trailgate {
namespace {

using Json = nlohmann::json;

// JSON holds only valid UTF-8, and names and paths may be any bytes.
Json Escaped(const std::string& text) {
  return absl::CEscape(text);
}

std::string Unescaped(const Json& json) {
  std::string text;
  absl::CUnescape(json.get<std::string>(), &text);
  return text;
}

Json ToJson(const TableName& table) {
  return {{"schema", Escaped(table.schema)}, {"name", Escaped(table.name)}};
}

TableName TableNameFrom(const Json& json) {
  return {Unescaped(json.at("schema")), Unescaped(json.at("name"))};
}

Json ToJson(const Name& name) {
  return {{"text", Escaped(name.text)}, {"quoted", name.quoted}};
}

Name NameFrom(const Json& json) {
  return {Unescaped(json.at("text")), json.at("quoted").get<bool>()};
}

Json ToJson(const TablePattern& pattern) {
  return {{"schema", ToJson(pattern.schema)}, {"table", ToJson(pattern.table)}};
}

TablePattern PatternFrom(const Json& json) {
  return {NameFrom(json.at("schema")), NameFrom(json.at("table"))};
}

Json ToJson(const std::vector<TablePattern>& patterns) {
  Json list = Json::array();
  for (const TablePattern& pattern : patterns) {
    list.push_back(ToJson(pattern));
  }
  return list;
}

std::vector<TablePattern> PatternsFrom(const Json& list) {
  std::vector<TablePattern> patterns;
  patterns.reserve(list.size());
  for (const Json& pattern : list) {
    patterns.push_back(PatternFrom(pattern));
  }
  return patterns;
}

Json ToJson(const Group& group) {
  Json json = {{"kind", ToString(group.kind)},
               {"name", group.name},
               {"id", group.id},
               {"parameter_file", Escaped(group.parameter_file)},
               {"report_file", Escaped(group.report_file)},
               {"description", Escaped(group.description)},
               {"skip_through", group.skip_through},
               {"ended_skip", group.ended_skip},
               {"skip_end_sequence", group.skip_end.sequence},
               {"skip_end_offset", group.skip_end.offset},
               {"applied_sequence", group.applied_until.sequence},
               {"applied_offset", group.applied_until.offset},
               {"csn_when_moved", group.csn_when_moved},
               {"repeats", group.repeats},
               {"parallel", group.is_parallel},
               {"most_threads", group.most_threads},
               {"first_sequence", group.first_read.sequence},
               {"first_offset", group.first_read.offset},
               {"trail", Escaped(group.trail)},
               {"trails", Json::array()},
               {"begin_csn", group.begin.csn},
               {"begin_token", ToHex(group.begin.token)},
               {"captured", ToJson(group.captured)},
               {"excluded", ToJson(group.excluded)}};
  for (const Group::Trail& trail : group.trails) {
    json["trails"].push_back(
        {{"path", Escaped(trail.path)}, {"megabytes", trail.megabytes}, {"remote", trail.remote}});
  }
  if (const std::optional<TablePattern>& requested = group.requested_checkpoint_table) {
    json["requested_checkpoint_table"] = ToJson(*requested);
  }
  if (group.checkpoint_table) {
    json["checkpoint_table"] = ToJson(*group.checkpoint_table);
  }
  return json;
}

Group GroupFrom(const Json& json, GroupKind kind) {
  Group group{.kind = kind,
              .name = json.at("name").get<std::string>(),
              .id = json.at("id").get<std::string>(),
              .parameter_file = Unescaped(json.at("parameter_file")),
              .begin = {json.at("begin_csn").get<Csn>(),
                        FromHex(json.at("begin_token").get<std::string>())},
              .trail = Unescaped(json.at("trail"))};
  for (const Json& trail : json.at("trails")) {
    group.trails.push_back({Unescaped(trail.at("path")), trail.at("megabytes").get<std::uint32_t>(),
                            trail.value("remote", false)});
  }
  // The files of earlier releases lack these.
  group.report_file = Unescaped(json.value("report_file", ""));
  group.description = Unescaped(json.value("description", ""));
  group.skip_through = json.value("skip_through", Csn{0});
  group.ended_skip = json.value("ended_skip", Csn{0});
  group.skip_end = {json.value("skip_end_sequence", std::uint32_t{0}),
                    json.value("skip_end_offset", std::uint64_t{0})};
  group.applied_until = {json.value("applied_sequence", std::uint32_t{0}),
                         json.value("applied_offset", std::uint64_t{0})};
  group.csn_when_moved = json.value("csn_when_moved", Csn{0});
  group.repeats = json.value("repeats", false);
  group.is_parallel = json.value("parallel", false);
  group.most_threads = json.value("most_threads", std::uint32_t{0});
  group.first_read = {json.value("first_sequence", std::uint32_t{0}),
                      json.value("first_offset", std::uint64_t{0})};
  group.captured = PatternsFrom(json.at("captured"));
  group.excluded = PatternsFrom(json.at("excluded"));
  if (const auto requested = json.find("requested_checkpoint_table"); requested != json.end()) {
    group.requested_checkpoint_table = PatternFrom(*requested);
  }
  if (const auto table = json.find("checkpoint_table"); table != json.end()) {
    group.checkpoint_table = TableNameFrom(*table);
  }
  return group;
}

std::filesystem::path TaskMarkPath(const Group& group) {
  return GroupPath(kGroupFolder, group.name, kTaskExtension);
}

Group ReadGroup(const std::filesystem::path& path, GroupKind kind) {
  const std::string remedy = "restore it from a backup, or remove it and add the group again";
  const Json json = ReadStateFile(path, remedy);
  // A copy under another name would share its original's checkpoint.
  if (json.value("name", "") != path.stem() || json.value("kind", "") != ToString(kind)) {
    throw Error(ErrorCode::kDamaged, fmt::format("{} belongs to another group", path.native()),
                remedy);
  }
  Group group = GroupFrom(json, kind);
  group.is_task = PathExists(TaskMarkPath(group));
  return group;
}

std::filesystem::path Resolved(const std::filesystem::path& path) {
  const std::filesystem::path absolute = std::filesystem::current_path() / path;
  std::error_code failure;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(absolute, failure);
  return failure ? absolute.lexically_normal() : resolved;
}

}  // namespace

bool IsPump(const Group& group) {
  return group.kind == GroupKind::kExtract && !group.trail.empty();
}

bool ReadsLog(const Group& group) {
  return group.kind == GroupKind::kExtract && !IsPump(group) && !group.is_task;
}

bool SameTrail(const std::filesystem::path& left, const std::filesystem::path& right) {
  if (IsKafkaTrail(left) || IsKafkaTrail(right)) {
    return SameKafkaTrail(left, right);
  }
  return Resolved(left) == Resolved(right);
}

std::optional<Group> FindGroup(std::string_view name) {
  for (const GroupKind kind : {GroupKind::kExtract, GroupKind::kReplicat}) {
    const std::filesystem::path path = GroupFilePath(kind, name);
    if (PathExists(path)) {
      return ReadGroup(path, kind);
    }
  }
  return std::nullopt;
}

std::vector<Group> ListGroups() {
  std::set<std::string> names;
  for (const std::filesystem::path entry : ListFolder(kGroupFolder)) {
    if ((entry.extension() == ".cpe" || entry.extension() == ".cpr") &&
        IsGroupName(entry.stem().native())) {
      names.insert(UpperCase(entry.stem().native()));
    }
  }
  std::vector<Group> groups;
  for (const std::string& name : names) {
    if (std::optional<Group> group = FindGroup(name)) {
      groups.push_back(std::move(*group));
    }
  }
  return groups;
}

std::optional<Group> FindWriter(const std::filesystem::path& trail) {
  const auto is_wanted = [&](const Group::Trail& own) {
    return !own.remote && SameTrail(own.path, trail);
  };
  for (const Group& group : ListGroups()) {
    if (std::ranges::any_of(group.trails, is_wanted)) {
      return group;
    }
  }
  return std::nullopt;
}

void SaveGroup(const Group& group) {
  const std::filesystem::path path = GroupFilePath(group.kind, group.name);
  if (!PathExists(path)) {
    ForgetTableDescriptions(group);
    RemoveStatus(group.name);
    RemoveFile(TaskMarkPath(group));
    if (group.is_task) {
      ReplaceFileDurably(WithFolder(TaskMarkPath(group)), "");
    }
  }
  WriteStateFile(path, ToJson(group));
}

void ForgetTableDescriptions(const Group& replicat) {
  RemoveFile(GroupPath(kGroupFolder, replicat.name, kSeenTablesExtension));
  RemoveFile(GroupPath(kGroupFolder, replicat.name, kLoadedTablesExtension));
  RemoveFile(GroupPath(kGroupFolder, replicat.name, kLaterSeenTablesExtension));
}

void RemoveGroup(const Group& group) {
  RemoveFile(GroupFilePath(group.kind, group.name));
  RemoveFile(TaskMarkPath(group));
  RemoveFile(GroupPath(kGroupFolder, group.name, kSourceNotesExtension));
  RemoveFile(GroupPath(kGroupFolder, group.name, kLeftOutColumnsExtension));
  RemoveFile(GroupPath(kGroupFolder, group.name, kFirstDescriptionsExtension));
  RemoveStatus(group.name);
  RemoveGroupNotes(group.name);
  ForgetTableDescriptions(group);
  RemoveEmptyWaitingDiscards(group.name);
  RemoveCutoverRecord(group);
  WriteHeldTables(group.name, {});
  ForgetUnbookedChange(group.name);
  SyncFolder(kGroupFolder);
}

}  // namespace trailgate
