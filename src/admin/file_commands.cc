#include "admin/file_commands.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "admin/check.h"
#include "admin/command_text.h"
#include "admin/masking.h"
#include "base/file.h"
#include "base/text.h"
#include "home/discard_file.h"
#include "home/event_log.h"
#include "home/group.h"
#include "home/layout.h"
#include "home/report.h"
#include "params/load.h"

namespace trailgate {
namespace {

constexpr std::uint64_t kMostBytesViewed = std::uint64_t{16} << 20U;

bool IsPathArgument(const std::string& argument) {
  return argument.find_first_of("./") != std::string::npos;
}

// The one argument of VIEW and EDIT. Only someone at this machine's shell may give a path.
std::string TakeFileArgument(const Request& request) {
  std::string text = TakeUnbrokenText(request.arguments, "a group's name, or a path");
  request.arguments.ExpectEnd();
  if (IsPathArgument(text)) {
    RequireConsole(request);
    return text;
  }
  return EqualsIgnoreCase(text, "MANAGER") ? "MGR" : UpperCase(text);
}

std::filesystem::path TakeParameterFile(const Request& request) {
  const std::string name = TakeFileArgument(request);
  if (IsPathArgument(name) || name == "GLOBALS") {
    return name;
  }
  if (name == "MGR") {
    return kManagerParameterFile;
  }
  const std::optional<Group> group = FindGroup(name);
  return group ? group->parameter_file : DefaultParameterFile(name);
}

void ViewEndOfFile(const Request& request, const std::filesystem::path& path) {
  const File file(path, O_RDONLY | O_NONBLOCK);
  const std::uint64_t size = file.Size();
  std::string text(std::min(size, kMostBytesViewed), '\0');
  text.resize(file.ReadAt(size - text.size(), text));
  if (size > kMostBytesViewed) {
    text.erase(0, text.find('\n') + 1);
    request.reply.Warning(
        fmt::format("only the last {} MB of {} follow", kMostBytesViewed >> 20U, path.native()));
  }
  request.reply.Show("file", {{"path", path.native()}, {"text", text}});
}

void ViewParams(const Request& request) {
  const std::filesystem::path file = TakeParameterFile(request);
  request.reply.Show("file", {{"path", file.native()}, {"text", ReadMaskedParameters(file)}});
}

// An earlier report has a digit after its group's name, which may then be too long for a group.
std::filesystem::path ReportFile(const std::string& name) {
  const std::optional<Group> group = IsGroupName(name) ? FindGroup(name) : std::nullopt;
  if (group) {
    return ReportPath(*group);
  }
  return std::filesystem::path(kReportFolder) / (name + ".rpt");
}

void ViewReport(const Request& request) {
  const std::string name = TakeFileArgument(request);
  ViewEndOfFile(request, IsPathArgument(name) ? std::filesystem::path(name) : ReportFile(name));
}

std::filesystem::path DiscardFile(const std::string& name) {
  if (const std::optional<Group> group = FindGroup(name)) {
    const FileFindings findings = InspectParameterFile(group->parameter_file, true);
    if (findings.group && !findings.group->discards.path.empty()) {
      return findings.group->discards.path;
    }
  }
  return DefaultDiscardPath(name);
}

void ViewDiscard(const Request& request) {
  const std::string name = TakeFileArgument(request);
  ViewEndOfFile(request, IsPathArgument(name) ? std::filesystem::path(name) : DiscardFile(name));
}

void ViewEvents(const Request& request) {
  request.arguments.ExpectEnd();
  ViewEndOfFile(request, kEventLogFile);
}

void EditParams(const Request& request) {
  const std::filesystem::path file = TakeParameterFile(request);
  Console& console = RequireConsole(request);
  const std::string editor = EditorOf(request.session);
  if (!console.IsTerminal() && request.session.editor.empty()) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("there is no terminal for {}", editor),
                fmt::format("edit {} yourself, or first run SET EDITOR", file.native()));
  }
  CreateFolders(std::filesystem::absolute(file).parent_path());
  // The file may come to hold a password, so the editor creates it private.
  console.RunSystemShell(fmt::format("umask 077; {} \"$1\"", editor), ("." / file).native());
  if (!PathExists(file)) {
    request.reply.Info(fmt::format("{} was not saved.", file.native()));
    return;
  }
  const CheckResult checked = CheckParameterFile(file, false);
  for (const Error& error : checked.errors) {
    WarnOf(error, "the file has a mistake", request.reply);
  }
  for (const Error& error : checked.unbuilt) {
    WarnOf(error, "the process will not start with this", request.reply);
  }
  if (checked.errors.empty()) {
    request.reply.Info(fmt::format("{}: well formed", file.native()));
  }
}

void SetEditor(const Request& request) {
  std::string editor = TakeUnbrokenText(request.arguments, "the editor's name");
  while (!request.arguments.AtEnd()) {
    editor += ' ' + TakeUnbrokenText(request.arguments, "an option");
  }
  request.session.editor = editor;
}

void CreateSubdirs(const Request& request) {
  constexpr auto kFolders = std::to_array<std::string_view>(
      {kParameterFolder, kReportFolder, kGroupFolder, kProcessFolder, "dirdef", "dirdat"});
  request.arguments.ExpectEnd();
  for (const std::string_view folder : kFolders) {
    const bool existed = PathExists(folder);
    CreateFolders(folder);
    request.reply.Info(fmt::format("{}: {}", folder, existed ? "already exists" : "created"));
  }
}

}  // namespace

std::span<const Command> FileCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"VIEW PARAMS", "group | MGR | GLOBALS | path",
       "Show a parameter file, with its secrets masked", ViewParams, Effect::kReads},
      {"VIEW REPORT", "group[0-9] | MGR | path", "Show a report, or with a digit an earlier one",
       ViewReport, Effect::kReads},
      {"VIEW DISCARD", "group | path", "Show a discard file", ViewDiscard, Effect::kReads},
      {"VIEW GGSEVT", "", "Show the event log", ViewEvents, Effect::kReads},
      {"EDIT PARAMS", "group | MGR | GLOBALS | path", "Edit a parameter file, and then check it",
       EditParams},
      {"SET EDITOR", "program", "Choose the editor for this session", SetEditor, Effect::kReads},
      {"CREATE SUBDIRS", "", "Create the home's folders", CreateSubdirs},
  });
  return kCommands;
}

}  // namespace trailgate
