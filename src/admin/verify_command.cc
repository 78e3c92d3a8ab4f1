#include "admin/verify_command.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "admin/reply.h"
#include "admin/result_json.h"
#include "admin/verify_record.h"
#include "home/report.h"

namespace trailgate {
namespace {

using verify::Finding;

std::string_view NameOfFinding(Finding finding) {
  switch (finding) {
    case Finding::kEqual:
      return "equal";
    case Finding::kRepaired:
      return "repaired";
    case Finding::kDifferent:
      return "different";
    default:
      return "unknown";
  }
}

std::string_view NameOfDifference(verify::DifferenceKind kind) {
  if (kind == verify::DifferenceKind::kChanged) {
    return "changed";
  }
  return kind == verify::DifferenceKind::kMissing ? "missing" : "extra";
}

nlohmann::json ExampleView(const verify::Example& example) {
  nlohmann::json columns = nlohmann::json::array();
  for (const verify::Example::Cell& cell : example.cells) {
    columns.push_back({{"name", cell.column}, {"source", cell.source}, {"target", cell.target}});
  }
  return {{"kind", NameOfDifference(example.kind)},
          {"key", example.key},
          {"copies", example.copies},
          {"doubtful", example.doubtful},
          {"columns", std::move(columns)}};
}

nlohmann::json VerifiedTableView(const verify::TableReport& table) {
  nlohmann::json view = {{"target", ToString(table.target)},
                         {"sources", nlohmann::json::array()},
                         {"finding", NameOfFinding(FindingOf(table))},
                         {"rows", table.rows},
                         {"rows_fetched", table.rows_fetched},
                         {"missing", table.missing},
                         {"extra", table.extra},
                         {"changed", table.changed},
                         {"in_flight", table.in_flight},
                         {"doubtful", table.doubtful},
                         {"not_judged", table.not_judged},
                         {"changed_columns", nlohmann::json::object()},
                         {"left_out", nlohmann::json::object()},
                         {"examples", nlohmann::json::array()},
                         {"notes", table.notes}};
  for (const TableName& source : table.sources) {
    view["sources"].push_back(ToString(source));
  }
  for (const auto& [name, rows] : table.changed_columns) {
    view["changed_columns"][name] = rows;
  }
  for (const auto& [column, reason] : table.left_out) {
    view["left_out"][column] = reason;
  }
  for (const verify::Example& example : table.examples) {
    view["examples"].push_back(ExampleView(example));
  }
  if (table.error) {
    view["error"] = ToJson(*table.error);
  }
  return view;
}

nlohmann::json VerificationView(const verify::ReplicatReport& report) {
  nlohmann::json tables = nlohmann::json::array();
  for (const verify::TableReport& table : report.tables) {
    tables.push_back(VerifiedTableView(table));
  }
  nlohmann::json view = {{"replicat", report.name},
                         {"finding", NameOfFinding(FindingOf(report))},
                         {"tables", std::move(tables)}};
  if (report.error) {
    view["error"] = ToJson(*report.error);
  }
  return view;
}

}  // namespace

VerifyResult RunVerify(const verify::Options& options,
                       const std::function<void(const Message&)>& show) {
  VerifyResult result{.finding = Finding::kEqual, .reply = {.command = "verify"}};
  Reply log(result.reply.messages, show);
  try {
    for (const verify::ReplicatReport& report : verify::Verify(options, log)) {
      result.finding = std::max(result.finding, FindingOf(report));
      result.reply.error = result.reply.error ? result.reply.error : report.error;
      nlohmann::json view = VerificationView(report);
      if (!RecordVerification(view, !options.tables.empty())) {
        log.Warning("this result could not be kept in the home, so VIEW VERIFY will not show it");
      }
      log.Show("verification", std::move(view));
    }
  } catch (...) {
    result.reply.error = CurrentError();
  }
  if (result.reply.error) {
    result.finding = Finding::kUnknown;
  }
  return result;
}

}  // namespace trailgate
