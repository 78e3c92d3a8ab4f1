#include "cli/row_renderers.h"

#include <fmt/format.h>

#include <array>
#include <ostream>

#include "base/text.h"
#include "cli/counted.h"
#include "cli/printable.h"
#include "cli/view_text.h"

namespace trailgate {
namespace {

std::string CellText(const nlohmann::json& value) {
  return value.is_null() ? "NULL" : Quoted(value.get<std::string>(), '\'');
}

std::string ColumnText(const nlohmann::json& column) {
  if (column.at("changed") == true) {
    return CellText(column.at("before")) + " -> " + CellText(column.at("after"));
  }
  if (column.contains("after")) {
    return CellText(column.at("after"));
  }
  return column.contains("before") ? CellText(column.at("before")) : "(not logged)";
}

void RenderRowChange(const nlohmann::json& change, std::ostream& out) {
  const std::string user = TextAt(change, "user");
  out << Printable(fmt::format("{}  {} of {}, CSN {}{}",
                               TimeAt(change, "commit_time", TimeDigits::kMicroseconds),
                               UpperCase(TextAt(change, "operation")), TextAt(change, "table"),
                               TextAt(change, "csn"), user.empty() ? "" : ", by " + user))
      << '\n';
  if (change.contains("statement")) {
    out << "  " << TextAt(change, "statement") << '\n';
  }
  for (const nlohmann::json& column : change.at("columns")) {
    out << Printable(fmt::format("  {} = {}{}", TextAt(column, "name"), ColumnText(column),
                                 column.contains("cut") ? " (cut short)" : ""))
        << '\n';
  }
}

void RenderStuckTransaction(const nlohmann::json& failure, std::ostream& out) {
  const nlohmann::json& transaction = failure.at("transaction");
  out << fmt::format("The transaction has {}{} to apply:\n",
                     transaction.at("complete") == true ? "" : "at least ",
                     Counted(transaction.at("changes"), "change"));
  for (const nlohmann::json& table : transaction.at("tables")) {
    out << fmt::format("{:>10}  {}\n", TextAt(table, "changes"), Printable(TextAt(table, "table")));
  }
  if (transaction.at("changes_applied") != 0) {
    out << fmt::format("The target has its first {} already.\n",
                       Counted(transaction.at("changes_applied"), "change"));
  }
  if (failure.contains("change")) {
    const nlohmann::json& change = failure.at("change");
    out << fmt::format("Change {} failed: {} of {}.\n", TextAt(change, "number"),
                       UpperCase(TextAt(change, "operation")), Printable(TextAt(change, "table")));
  }
  if (failure.contains("row")) {
    RenderRowChange(failure.at("row"), out);
  }
}

void RenderAbend(const nlohmann::json& view, std::ostream& out) {
  const std::string group = TextAt(view, "group");
  const std::string title = TextAt(view, "program") + " " + group;
  const nlohmann::json& failure = view.at("failure");
  if (failure.is_null()) {
    out << fmt::format("{} is {}, and has not abended.\n", title, TextAt(view, "status"));
    return;
  }
  out << fmt::format("{} abended at {}: {}\n", title, TimeAt(failure, "time", TimeDigits::kSeconds),
                     Printable(TextAt(failure, "summary")));
  for (const char* const part : {"cause", "remedy", "detail"}) {
    if (failure.contains(part)) {
      out << fmt::format("  {}: {}\n", part, Printable(TextAt(failure, part), "\n"));
    }
  }
  if (failure.contains("transaction")) {
    RenderStuckTransaction(failure, out);
  }
  if (failure.at("can_skip") == true) {
    const nlohmann::json& transaction = failure.at("transaction");
    out << fmt::format("RETRY {0} tries it again. SKIP {0}, CSN {1} puts all of it in {2}.\n",
                       group, TextAt(transaction, "csn"), TextAt(transaction, "discard_file"));
  }
}

void RenderRowHistory(const nlohmann::json& view, std::ostream& out) {
  for (const nlohmann::json& change : view.at("changes")) {
    RenderRowChange(change, out);
  }
  if (!view.at("next").is_null()) {
    out << fmt::format("There is more to read. Give the command again, and add: FROM '{}'\n",
                       TextAt(view, "next"));
  } else if (view.at("changes").empty()) {
    out << "No change of that row was found.\n";
  }
}

void RenderTrailTables(const nlohmann::json& view, std::ostream& out) {
  for (const nlohmann::json& table : view.at("tables")) {
    const bool has_key = !table.at("key").empty();
    const std::vector<std::string> columns = table.at(has_key ? "key" : "columns");
    out << Printable(fmt::format("{}: {} ({})", TextAt(table, "table"),
                                 has_key ? "key" : "no key, so all of", fmt::join(columns, ", ")))
        << '\n';
  }
  if (view.at("complete") == false) {
    out << "Only a part of the trail was read, so it may have other tables too.\n";
  } else if (view.at("tables").empty()) {
    out << "The trail holds no changes.\n";
  }
}

constexpr auto kRowRenderers = std::to_array<Renderer>({
    {"failure", RenderAbend},
    {"row_history", RenderRowHistory},
    {"trail_tables", RenderTrailTables},
});

}  // namespace

std::span<const Renderer> RowRenderers() {
  return kRowRenderers;
}

}  // namespace trailgate
