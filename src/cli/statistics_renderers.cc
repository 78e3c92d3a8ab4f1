#include "cli/statistics_renderers.h"

#include <fmt/core.h>

#include <array>
#include <ostream>

#include "cli/view_text.h"

namespace trailgate {
namespace {

struct CountLine {
  const char* name;
  // Otherwise it is shown only when it is not zero.
  bool always = false;
  // Null if it is its name.
  const char* label = nullptr;
};
constexpr auto kCountLines =
    std::to_array<CountLine>({{"inserts", true},
                              {"updates", true},
                              {"deletes", true},
                              {"upserts", true},
                              {"truncates"},
                              {"ddl"},
                              {"discards", true},
                              {"operations", true},
                              {"ignores"},
                              {"exceptions"},
                              {"collisions"},
                              {"replacements"},
                              {"conflicts", false, "CDR conflicts"},
                              {"unresolved", false, "CDR resolutions failed"},
                              {"insert_row_exists", false, "INSERTROWEXISTS conflicts"},
                              {"update_row_exists", false, "UPDATEROWEXISTS conflicts"},
                              {"update_row_missing", false, "UPDATEROWMISSING conflicts"},
                              {"delete_row_exists", false, "DELETEROWEXISTS conflicts"},
                              {"delete_row_missing", false, "DELETEROWMISSING conflicts"}});

void RenderPeriod(const nlohmann::json& period, const nlohmann::json& view, std::ostream& out) {
  out << fmt::format("\n*** {} statistics since {} ***\n", TextAt(period, "period"),
                     TimeAt(period, "since", TimeDigits::kSeconds));
  const auto count_of = [&](const CountLine& line) { return period.value(line.name, 0.0); };
  if (std::ranges::none_of(kCountLines, count_of)) {
    out << "        No database operations have been performed.\n";
    return;
  }
  double scale = 1;
  std::string unit;
  if (view.contains("rate")) {
    scale = view.at("rate").at("seconds").get<double>() /
            std::max(period.at("seconds").get<double>(), 1.0);
    unit = fmt::format("/{}:", TextAt(view.at("rate"), "unit"));
  }
  for (const CountLine& line : kCountLines) {
    if (line.always || count_of(line) > 0) {
      const char* const label = line.label == nullptr ? line.name : line.label;
      out << fmt::format("        {:<35}{:>20.2f}\n", fmt::format("Total {}{}", label, unit),
                         count_of(line) * scale);
    }
  }
}

void RenderStatistics(const nlohmann::json& view, std::ostream& out) {
  const bool extract = view.at("program") == "EXTRACT";
  if (view.at("tables").empty()) {
    out << (extract ? "No active extraction maps.\n" : "No active replication maps.\n");
    return;
  }
  out << "\nStart of Statistics at " << TimeAt(view, "taken", TimeDigits::kSeconds) << ".\n";
  std::string trail;
  for (const nlohmann::json& table : view.at("tables")) {
    if (TextAt(table, "trail") != trail) {
      trail = TextAt(table, "trail");
      out << "\nOutput to " << trail << ":\n";
    }
    if (table.contains("source")) {
      out << fmt::format("\n{} from {} to {}:\n", extract ? "Extracting" : "Replicating",
                         TextAt(table, "source"), TextAt(table, "target"));
    } else {
      out << "\nCumulative totals for specified table(s):\n";
    }
    for (const nlohmann::json& period : table.at("periods")) {
      RenderPeriod(period, view, out);
    }
  }
  out << "\nEnd of Statistics.\n";
}

}  // namespace

std::span<const Renderer> StatisticsRenderers() {
  static constexpr auto kRenderers = std::to_array<Renderer>({{"statistics", RenderStatistics}});
  return kRenderers;
}

}  // namespace trailgate
