#include "cli/view_renderers.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <array>
#include <map>
#include <ostream>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "cli/counted.h"
#include "cli/printable.h"
#include "cli/view_text.h"

namespace trailgate {
namespace {

// Each node under the one that feeds it.
class FlowTree {
 public:
  explicit FlowTree(const nlohmann::json& view) {
    for (const nlohmann::json& node : view.at("nodes")) {
      nodes_[node.at("id")] = &node;
    }
    for (const nlohmann::json& link : view.at("links")) {
      next_[link.at("from")].push_back(link.at("to"));
      fed_.insert(link.at("to").get<std::string>());
    }
  }

  void Render(std::ostream& out) {
    // What is left after the first pass is a ring of pumps.
    for (const bool takes_fed : {false, true}) {
      for (const auto& [id, node] : nodes_) {
        if (!shown_.contains(id) && (takes_fed || !fed_.contains(id))) {
          RenderFrom(id, out);
        }
      }
    }
  }

 private:
  void RenderFrom(const std::string& root, std::ostream& out) {
    std::vector<std::pair<std::string, std::size_t>> pending = {{root, 0}};
    while (!pending.empty()) {
      const auto [id, depth] = pending.back();
      pending.pop_back();
      const nlohmann::json& node = *nodes_.at(id);
      const std::string why = TextAt(node, "why");
      out << Printable(fmt::format("{:<10}{}{} {}{}", TextAt(node, "health"),
                                   std::string(2 * depth, ' '), UpperCase(TextAt(node, "kind")),
                                   TextAt(node, "name"), why.empty() ? "" : " - " + why))
          << '\n';
      if (shown_.insert(id).second) {
        for (const auto& next : std::views::reverse(next_[id])) {
          pending.emplace_back(next, depth + 1);
        }
      }
    }
  }

  std::map<std::string, const nlohmann::json*> nodes_;
  std::map<std::string, std::vector<std::string>> next_;
  std::set<std::string> fed_;
  std::set<std::string> shown_;
};

void RenderFlow(const nlohmann::json& view, std::ostream& out) {
  if (view.at("nodes").empty()) {
    out << "This home has no groups.\n";
  }
  FlowTree(view).Render(out);
}

void RenderLoadNote(const nlohmann::json& load, std::ostream& out) {
  out << fmt::format("Load started {}: {}\n", TimeAt(load, "started", TimeDigits::kSeconds),
                     TextAt(load, "state"));
  for (const nlohmann::json& table : load.at("tables")) {
    const bool has_guess = table.at("phase") != "done" && table.at("expected_rows") != 0;
    out << fmt::format("  {}: {}, {}{}\n", Printable(TextAt(table, "table")),
                       TextAt(table, "phase"), Counted(table.at("rows"), "row"),
                       has_guess ? " of about " + TextAt(table, "expected_rows") : "");
  }
}

void RenderTablesOfGroup(const nlohmann::json& view, std::ostream& out) {
  constexpr std::string_view kRow = "{:>10}{:>10}{:>10}{:>10}  {}\n";
  if (view.at("tables").empty()) {
    out << TextAt(view, "group") << " has no counts.\n";
  } else {
    out << fmt::format("{}, {} {}\n", TextAt(view, "group"),
                       view.at("running") == true ? "since" : "in its run of",
                       TimeAt(view, "since", TimeDigits::kSeconds))
        << fmt::format(kRow, "Inserts", "Updates", "Deletes", "Discards", "Table");
  }
  for (const nlohmann::json& table : view.at("tables")) {
    std::string name = TextAt(table, "source");
    if (table.at("target") != table.at("source")) {
      name += " to " + TextAt(table, "target");
    }
    if (!table.at("mode").is_null()) {
      name += fmt::format(": {}, as {}", TextAt(table, "mode"), TextAt(table, "mode_reason"));
    } else if (!TextAt(table, "trail").empty()) {
      name += " in " + TextAt(table, "trail");
    }
    out << fmt::format(kRow, TextAt(table, "inserts"), TextAt(table, "updates"),
                       TextAt(table, "deletes"), TextAt(table, "discards"), Printable(name));
  }
  if (!view.at("load").is_null()) {
    RenderLoadNote(view.at("load"), out);
  }
  if (const std::string held = TextAt(view, "held"); !held.empty()) {
    out << Printable(held) << '\n';
  }
}

std::string FindingLines(const nlohmann::json& finding, const std::string& place) {
  const std::string remedy = TextAt(finding, "remedy");
  return Printable(fmt::format("      {}{}: {}\n{}", place, TextAt(finding, "severity"),
                               TextAt(finding, "message"),
                               remedy.empty() ? "" : "        remedy: " + remedy + "\n"),
                   "\n");
}

void RenderCheckedParameters(const nlohmann::json& view, std::ostream& out) {
  std::vector<std::string> lines = absl::StrSplit(TextAt(view, "text"), '\n');
  if (lines.back().empty()) {
    lines.pop_back();
  }
  // The last has those that belong under no line of this file.
  std::vector<std::string> under(lines.size() + 1);
  for (const nlohmann::json& finding : view.at("findings")) {
    const std::size_t line = finding.at("line");
    if (finding.at("file") == view.at("file") && line >= 1 && line <= lines.size()) {
      const std::string place =
          finding.at("column") == 0 ? "" : "column " + TextAt(finding, "column") + ": ";
      under[line - 1] += FindingLines(finding, place);
    } else {
      const Location where{finding.at("file"), finding.at("line"), finding.at("column")};
      under.back() += FindingLines(finding, where.file.empty() ? "" : ToString(where) + ": ");
    }
  }
  for (std::size_t index = 0; index < lines.size(); ++index) {
    out << fmt::format("{:>4}  {}\n", index + 1, lines[index]) << under[index];
  }
  out << under.back();
}

constexpr auto kViewRenderers = std::to_array<Renderer>({
    {"flow", RenderFlow},
    {"tables", RenderTablesOfGroup},
    {"parameters", RenderCheckedParameters},
});

}  // namespace

std::span<const Renderer> ViewRenderers() {
  return kViewRenderers;
}

}  // namespace trailgate
