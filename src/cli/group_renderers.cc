#include "cli/group_renderers.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <array>
#include <ostream>

#include "cli/view_text.h"

namespace trailgate {
namespace {

constexpr std::size_t kLabelWidth = 21;

// Further lines of the value start under its first.
void RenderInfoLine(std::ostream& out, std::string_view label, const std::string& value) {
  const std::string new_line = '\n' + std::string(kLabelWidth, ' ');
  out << fmt::format("{:<{}}{}\n", label, kLabelWidth,
                     absl::StrReplaceAll(value, {{"\n", new_line}}));
}

std::string SourceTimeOf(const nlohmann::json& view) {
  const std::string time = TimeAt(view, "source_time", TimeDigits::kMicroseconds);
  return time.empty() ? "First Record" : time;
}

void RenderHeading(const nlohmann::json& view, std::ostream& out) {
  const bool has_run = view.contains("started");
  out << fmt::format("\n{:<11}{:<10}{:<13}{:<19}Status {}\n", TextAt(view, "program"),
                     TextAt(view, "group"), has_run ? "Last Started" : "Initialized",
                     TimeAt(view, has_run ? "started" : "initialized", TimeDigits::kMinutes),
                     TextAt(view, "status"));
  if (const std::string description = TextAt(view, "description"); !description.empty()) {
    RenderInfoLine(out, "Description", description);
  }
  RenderInfoLine(out, "Checkpoint Lag",
                 fmt::format("{} (updated {} ago)", DurationAt(view, "lag_seconds"),
                             DurationAt(view, "seconds_since_checkpoint")));
  if (view.contains("pid")) {
    RenderInfoLine(out, "Process ID", TextAt(view, "pid"));
  }
  if (view.contains("read")) {
    RenderInfoLine(out, "Log Read Checkpoint",
                   fmt::format("File {}\n{}  RBA {}", TextAt(view.at("read"), "file"),
                               SourceTimeOf(view), TextAt(view.at("read"), "rba")));
  } else {
    RenderInfoLine(out, "VAM Read Checkpoint", SourceTimeOf(view));
  }
  if (view.contains("task")) {
    RenderInfoLine(out, "Task", TextAt(view, "task"));
  }
  if (const std::string reason = TextAt(view, "reason"); !reason.empty()) {
    RenderInfoLine(out, "Reason", reason);
  }
}

void RenderOutputs(const nlohmann::json& outputs, std::ostream& out) {
  constexpr std::string_view kRow = "  {:<44} {:>10} {:>10} {:>10} {}\n";
  out << "\n  Target Extract Trails:\n\n"
      << fmt::format(kRow, "Trail Name", "Seqno", "RBA", "Max MB", "Trail Type") << '\n';
  for (const nlohmann::json& output : outputs) {
    const nlohmann::json end = output.value("end", nlohmann::json{{"sequence", "-"}, {"rba", "-"}});
    out << fmt::format(kRow, TextAt(output, "trail"), TextAt(end, "sequence"), TextAt(end, "rba"),
                       TextAt(output, "megabytes"), TextAt(output, "type"));
  }
}

void RenderDetail(const nlohmann::json& detail, std::ostream& out) {
  constexpr std::string_view kRow = "  {:<40}{:<18}{:<18}{}\n";
  out << '\n' << fmt::format(kRow, "Extract Source", "Begin", "End", "Status") << '\n';
  for (const nlohmann::json& run : detail.at("runs")) {
    out << fmt::format(kRow, "CSN " + TextAt(run, "csn"),
                       TimeAt(run, "started", TimeDigits::kMinutes),
                       TimeAt(run, "ended", TimeDigits::kMinutes), TextAt(run, "outcome"));
  }
  out << '\n';
  RenderInfoLine(out, "Current directory", TextAt(detail, "home"));
  out << '\n';
  RenderInfoLine(out, "Report file", TextAt(detail, "report_file"));
  RenderInfoLine(out, "Parameter file", TextAt(detail, "parameter_file"));
  RenderInfoLine(out, "Checkpoint file", TextAt(detail, "checkpoint_file"));
  RenderInfoLine(out, "Process file", TextAt(detail, "process_file"));
  RenderInfoLine(out, "Error log", TextAt(detail, "error_log"));
}

std::string PlaceLines(const nlohmann::json& position) {
  return fmt::format("    Sequence #: {}\n    RBA: {}\n", TextAt(position, "sequence"),
                     TextAt(position, "rba"));
}

void RenderCheckpoints(const nlohmann::json& view, std::ostream& out) {
  const nlohmann::json& checkpoints = view.at("checkpoints");
  const bool reads_trail = view.contains("read");
  const std::string csn = fmt::format("    CSN: {}\n", TextAt(view, "csn"));
  const std::string time = fmt::format("    Timestamp: {}\n", SourceTimeOf(view));
  out << "\nCurrent Checkpoint Detail:\n\nRead Checkpoint #1\n"
      << "\n  Startup Checkpoint (starting position in the data source):\n"
      << (reads_trail ? PlaceLines(checkpoints.at("begin"))
                      : fmt::format("    CSN: {}\n", TextAt(checkpoints, "begin_csn")))
      << "\n  Recovery Checkpoint (position of oldest unprocessed transaction in the data "
         "source):\n"
      << (reads_trail ? PlaceLines(view.at("needed_from")) : csn)
      << "\n  Current Checkpoint (position of last record read in the data source):\n"
      << (reads_trail ? PlaceLines(view.at("read")) : "") << time << csn;
  if (checkpoints.at("skip_through") > view.at("csn")) {
    out << "    Skipping through CSN: " << TextAt(checkpoints, "skip_through") << '\n';
  }
  int number = 0;
  for (const nlohmann::json& output : view.at("outputs")) {
    out << "\nWrite Checkpoint #" << ++number
        << "\n\n  Current Checkpoint (current write position):\n"
        << (output.contains("end") ? PlaceLines(output.at("end")) : "") << time
        << "    Extract Trail: " << TextAt(output, "trail")
        << "\n    Trail Type: " << TextAt(output, "type") << '\n';
  }
}

void RenderGroup(const nlohmann::json& view, std::ostream& out) {
  RenderHeading(view, out);
  if (view.contains("detail") && !view.at("outputs").empty()) {
    RenderOutputs(view.at("outputs"), out);
  }
  if (view.contains("detail")) {
    RenderDetail(view.at("detail"), out);
  }
  if (view.contains("checkpoints")) {
    RenderCheckpoints(view, out);
  }
}

void RenderLogHold(const nlohmann::json& hold, std::ostream& out) {
  out << '\n';
  for (const nlohmann::json& line : hold.at("lines")) {
    RenderInfoLine(out, TextAt(line, "label"), TextAt(line, "text"));
  }
  RenderInfoLine(out, "Log Held by Source", TextAt(hold, "bytes") + " bytes");
}

}  // namespace

std::span<const Renderer> GroupRenderers() {
  static constexpr auto kRenderers =
      std::to_array<Renderer>({{"group", RenderGroup}, {"log_hold", RenderLogHold}});
  return kRenderers;
}

}  // namespace trailgate
