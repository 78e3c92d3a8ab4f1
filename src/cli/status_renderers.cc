#include "cli/status_renderers.h"

#include <fmt/core.h>

#include <array>
#include <ostream>

#include "cli/view_text.h"

namespace trailgate {
namespace {

// On a line of its own, so that the rows keep the columns that scripts count on.
void RenderReason(const nlohmann::json& view, std::ostream& out) {
  if (const std::string reason = TextAt(view, "reason"); !reason.empty()) {
    out << "    " << reason << '\n';
  }
}

void RenderProcesses(const nlohmann::json& rows, std::ostream& out) {
  out << "\nProgram     Status      Group       Lag at Chkpt  Time Since Chkpt\n\n";
  for (const nlohmann::json& row : rows) {
    if (row.contains("group")) {
      out << fmt::format("{:<12}{:<12}{:<12}{:<14}{}\n", TextAt(row, "program"),
                         TextAt(row, "status"), TextAt(row, "group"),
                         DurationAt(row, "lag_seconds"),
                         DurationAt(row, "seconds_since_checkpoint"));
    } else {
      out << fmt::format("{:<12}{}\n", TextAt(row, "program"), TextAt(row, "status"));
    }
    RenderReason(row, out);
  }
  out << '\n';
}

void RenderStatus(const nlohmann::json& view, std::ostream& out) {
  out << fmt::format("{} {}: {}\n", TextAt(view, "program"), TextAt(view, "group"),
                     TextAt(view, "status"));
}

void RenderManager(const nlohmann::json& view, std::ostream& out) {
  if (view.contains("pid")) {
    out << fmt::format("Manager is running (IP port {}, Process ID {}).\n", TextAt(view, "port"),
                       TextAt(view, "pid"));
  } else {
    out << "Manager is DOWN!\n";
    RenderReason(view, out);
  }
}

void RenderLag(const nlohmann::json& view, std::ostream& out) {
  out << "Last record lag: " << TextAt(view, "lag_seconds") << " seconds.\n";
  if (view.at("at_end").get<bool>()) {
    out << "At EOF, no more records to process.\n";
  }
}

void RenderTrail(const nlohmann::json& view, std::ostream& out) {
  const auto line = [&](std::string_view label, const std::string& value) {
    out << fmt::format("{:>20}: {}\n", label, value);
  };
  out << '\n';
  line("Extract Trail", TextAt(view, "trail"));
  line("Trail Type", TextAt(view, "type"));
  line("Seqno Length", "9");
  if (view.contains("extract")) {
    line("Extract", TextAt(view, "extract"));
  }
  if (view.contains("end")) {
    line("Seqno", TextAt(view.at("end"), "sequence"));
    line("RBA", TextAt(view.at("end"), "rba"));
  }
  if (view.contains("megabytes")) {
    line("File Size", TextAt(view, "megabytes") + 'M');
  }
  if (view.contains("reason")) {
    line("End Unknown", TextAt(view, "reason"));
  }
  if (view.contains("files")) {
    line("On Disk",
         fmt::format("{} files, {} bytes", TextAt(view, "files"), TextAt(view, "bytes")));
  }
  if (view.contains("readers")) {
    for (const nlohmann::json& reader : view.at("readers")) {
      line("Needed By",
           fmt::format("{} {}, from file {}", TextAt(reader, "program"), TextAt(reader, "group"),
                       TextAt(reader.at("needed_from"), "sequence")));
    }
  }
}

}  // namespace

std::span<const Renderer> StatusRenderers() {
  static constexpr auto kRenderers = std::to_array<Renderer>({
      {"processes", RenderProcesses},
      {"status", RenderStatus},
      {"manager", RenderManager},
      {"lag", RenderLag},
      {"trail", RenderTrail},
  });
  return kRenderers;
}

}  // namespace trailgate
