#include "admin/feed_editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/file.h"
#include "base/text.h"
#include "copy/upstream.h"
#include "home/pause.h"
#include "home/settings_of_group.h"
#include "mapping/rule_queries.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostEditedFileBytes = std::size_t{64} << 20U;

bool IsReplicat(const Stage& stage) {
  return stage.group.kind == GroupKind::kReplicat;
}

const TableRule* RuleThatTakes(const Stage& stage, const ListedTable& table) {
  const GroupSettings& settings = stage.settings;
  const auto found = std::ranges::find_if(settings.rules, [&](const TableRule& rule) {
    return (IsReplicat(stage) ? rule.target.has_value() : rule.trail == stage.trail) &&
           settings.exclusions.Admit(rule.source, table);
  });
  return found == settings.rules.end() ? nullptr : &*found;
}

// Above the first statement, only the parameters that are meant for all of them hold.
std::size_t PlaceForStatements(const Stage& stage, const std::string& text) {
  const std::vector<TableRule>& rules = stage.settings.rules;
  const auto first = std::ranges::find(rules, stage.trail, &TableRule::trail);
  if (first == rules.end() || first->source.where.expansion != nullptr ||
      first->source.where.file != stage.group.parameter_file) {
    return text.size();
  }
  std::size_t start = 0;
  for (int line = 1; line < first->source.where.line && start < text.size(); ++line) {
    start = std::min(text.find('\n', start), text.size() - 1) + 1;
  }
  const std::size_t word = std::min(text.find_first_not_of(" \t", start), text.size());
  const std::string keyword = text.substr(word, text.find_first_of(" \t", word) - word);
  return EqualsIgnoreCase(keyword, "MAP") || EqualsIgnoreCase(keyword, "TABLE") ? start
                                                                                : text.size();
}

std::string WithStatements(std::string text, const Stage& stage,
                           const std::vector<std::string>& statements) {
  const std::string_view line_end = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  if (!text.ends_with('\n')) {
    text += line_end;
  }
  return text.insert(PlaceForStatements(stage, text),
                     fmt::format("{}{}", fmt::join(statements, line_end), line_end));
}

GroupSettings SettingsFrom(Group group, const std::string& text) {
  group.parameter_file += ".new";
  ReplaceFileDurably(group.parameter_file, text);
  try {
    GroupSettings settings = LoadSettingsOf(group);
    std::filesystem::remove(group.parameter_file);
    return settings;
  } catch (const Error&) {
    std::filesystem::remove(group.parameter_file);
    throw;
  }
}

}  // namespace

FeedEditor::FeedEditor(Feed& feed, const Definitions& tables, const DatabaseFacts& source,
                       const std::optional<TablePattern>& target)
    : feed_(feed) {
  SilentLog silent;
  Definitions read = tables;
  for (Stage& stage : feed.upstream) {
    Extend(stage, read, std::nullopt);
    const std::vector<Stage> alone = {stage};
    Upstream step(alone, source, silent);
    Definitions written;
    for (const auto& table : read) {
      for (const Upstream::Captured& captured : step.Describe(table)) {
        written.push_back(captured.table);
      }
    }
    read = std::move(written);
  }
  Extend(feed.replicat, read, target);
}

void FeedEditor::Extend(Stage& stage, const Definitions& read,
                        const std::optional<TablePattern>& target) {
  Edit edit;
  std::vector<ListedTable> added;
  for (const auto& table : read) {
    if (RuleThatTakes(stage, table->table) != nullptr ||
        std::ranges::find(added, table->table) != added.end()) {
      continue;
    }
    const std::string name = Spelling(PatternFor(table->table.name));
    edit.statements.push_back(IsReplicat(stage) ? fmt::format("MAP {}, TARGET {};", name,
                                                              target ? Spelling(*target) : name)
                                                : fmt::format("TABLE {};", name));
    added.push_back(table->table);
  }
  if (added.empty()) {
    return;
  }
  edit.original = ReadWholeFile(stage.group.parameter_file, kMostEditedFileBytes);
  edit.text = WithStatements(edit.original, stage, edit.statements);
  stage.settings = SettingsFrom(stage.group, edit.text);
  for (std::size_t index = 0; index < added.size(); ++index) {
    const TableRule* const rule = RuleThatTakes(stage, added[index]);
    if (rule == nullptr || (KeepsHistory(*rule) && !target)) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("other parameters in {} would exclude {}, or keep it from being "
                              "mirrored",
                              stage.group.parameter_file.native(), ToString(added[index].name)),
                  fmt::format("remove the exclusion, or write {} where it belongs; then give the "
                              "command again",
                              edit.statements[index]));
    }
  }
  edits_[stage.group.name] = std::move(edit);
}

// Against the stream, so that no group meets a table before it knows what to do with it.
void FeedEditor::Apply(Log& log) const {
  Apply(feed_.replicat, log);
  for (const Stage& stage : std::views::reverse(feed_.upstream)) {
    Apply(stage, log);
  }
}

void FeedEditor::Apply(const Stage& stage, Log& log) const {
  if (const auto edit = edits_.find(stage.group.name); edit != edits_.end()) {
    const std::filesystem::path file = std::filesystem::canonical(stage.group.parameter_file);
    if (ReadWholeFile(file, kMostEditedFileBytes) != edit->second.original) {
      throw Error(ErrorCode::kInUse,
                  fmt::format("{} has been edited meanwhile", stage.group.parameter_file.native()),
                  "give the command again");
    }
    const std::filesystem::perms mode = std::filesystem::status(file).permissions();
    ReplaceFileDurably(file, edit->second.text);
    std::filesystem::permissions(file, mode);
    for (const std::string& statement : edit->second.statements) {
      log.Info(fmt::format("Added to {}: {}", stage.group.parameter_file.native(), statement));
    }
  }
  ReloadTables(stage.group.name);
}

}  // namespace trailgate
