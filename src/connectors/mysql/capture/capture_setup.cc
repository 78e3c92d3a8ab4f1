#include "db/capture_setup.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "connectors/mysql/capture/group_reader.h"
#include "connectors/mysql/capture/requirements.h"
#include "connectors/mysql/capture/schema_tracker.h"
#include "connectors/mysql/capture/server_log.h"
#include "connectors/mysql/doors.h"
#include "connectors/mysql/target/mark_writer.h"

namespace trailgate::mysql {
namespace {

// The server logs every table, and keeps its log by age alone. So nothing is installed on it, and
// all that there is to do is to check.
class MysqlCaptureSetup : public CaptureSetup {
 public:
  MysqlCaptureSetup(const DatabaseAddress& address, Log& log) : connection_(address), log_(log) {}

  std::vector<Error> Problems(const TableSelection& tables) override {
    SourceCatalog catalog(connection_);
    const std::vector<CatalogTable> selected = catalog.Selected(tables);
    std::vector<Error> problems = FindSettingProblems(connection_, selected);
    const auto add = [&](const std::vector<Error>& more) {
      std::ranges::copy(more, std::back_inserter(problems));
    };
    add(FindSettingRisks(connection_));
    add(FindGrantProblems(connection_, selected));
    add(FindRefusals(catalog, tables));
    return problems;
  }

  std::vector<TableLogging> EnableLogging(const TableSelection& tables) override {
    SourceCatalog catalog(connection_);
    if (const std::vector<Error> refusals = FindRefusals(catalog, tables); !refusals.empty()) {
      throw Error(refusals.front());
    }
    const std::vector<CatalogTable> selected = catalog.Selected(tables);
    RequireSettings(connection_, selected);
    for (const CatalogTable& table : selected) {
      const TableSelection::Entry* const entry = tables.Find(table.listed);
      for (const Name& column : entry->columns) {
        std::ignore = RequireColumn(column, NamesOf(catalog.Columns(table.listed.name)),
                                    table.listed.name, entry->pattern.where);
      }
    }
    return LoggingOf(selected, true);
  }

  std::vector<std::shared_ptr<const TableSchema>> DescribeTables(
      const TableSelection& tables) override {
    SourceCatalog catalog(connection_);
    std::vector<std::shared_ptr<const TableSchema>> schemas;
    for (const CatalogTable& table : catalog.Selected(tables)) {
      schemas.push_back(catalog.Describe(tables, table.listed.name));
    }
    return schemas;
  }

  std::optional<Error> WhyNoDdl() override { return std::nullopt; }

  DatabaseFacts Facts() override { return FactsWithSite(connection_); }

  std::vector<TableLogging> ListLogging(const TablePattern& tables) override {
    const std::vector<CatalogTable> selected = Require(tables);
    return LoggingOf(selected, FindSettingProblems(connection_, selected).empty());
  }

  std::vector<TableName> DisableLogging(const TablePattern& tables) override {
    std::ignore = Require(tables);
    log_.Info(
        "The server logs every table, so there is nothing to remove. TABLEEXCLUDE keeps one from "
        "an Extract.");
    return {};
  }

  SourcePosition Register(const std::string& /*registration*/) override {
    RequireSettings(connection_, {});
    for (const Error& risk : FindSettingRisks(connection_)) {
      log_.Warning(fmt::format("{}. Remedy: {}", risk.Cause(), risk.Remedy()));
    }
    return FirstPosition(connection_);
  }

  Csn CurrentCsn(const std::optional<SourcePosition>& reference) override {
    if (!reference) {
      return FindLogEnd(connection_, ReadNaming(connection_)).ToCsn();
    }
    const binlog::LogPosition known = binlog::LogPosition::From(*reference);
    binlog::LogPosition end = FindLogEnd(connection_, known.naming);
    end.CountAs(known);
    return end.ToCsn();
  }

  [[nodiscard]] bool TakesRaisedCsns() const override { return true; }

  std::optional<LogHold> Held(const std::string& /*registration*/) override {
    const std::vector<LogFile> files = ListLogFiles(connection_);
    LogHold hold;
    for (const LogFile& file : files) {
      hold.bytes += file.bytes;
    }
    hold.lines = {
        {"Oldest Binary Log", files.front().name},
        {"End of Binary Log", fmt::format("{}:{}", files.back().name, files.back().bytes)},
        {"Log Retention", fmt::format("{}, read or not", DescribeRetention(connection_))}};
    if (ReadNaming(connection_) != binlog::Naming::kByPlace) {
      std::string gtids =
          ReadGlobal(connection_, connection_.IsMariaDb() ? "gtid_binlog_pos" : "gtid_executed");
      std::erase(gtids, '\n');
      hold.lines.push_back({"Source GTIDs", std::move(gtids)});
    }
    return hold;
  }

  bool Unregister(const std::string& /*registration*/) override { return false; }
  std::vector<std::string> RemoveAll() override { return {}; }

 private:
  static std::vector<Error> FindRefusals(SourceCatalog& catalog, const TableSelection& tables) {
    std::vector<Error> refusals = catalog.FindMissing(tables);
    const auto named = std::ranges::find_if(tables.entries, &TableSelection::Entry::user_names);
    if (named != tables.entries.end()) {
      refusals.emplace_back(
          ErrorCode::kNotSupported, "USERNAME cannot be captured: the binary log has no user names",
          "have the application write its user into a column, and map that", named->pattern.where);
    }
    return refusals;
  }

  std::vector<CatalogTable> Require(const TablePattern& pattern) {
    SourceCatalog catalog(connection_);
    const TableSelection selection{.entries = {{.pattern = pattern}}};
    if (const std::vector<Error> missing = catalog.FindMissing(selection); !missing.empty()) {
      throw Error(missing.front());
    }
    return catalog.Selected(selection);
  }

  std::vector<TableLogging> LoggingOf(const std::vector<CatalogTable>& tables, bool is_logged) {
    const std::string level =
        is_logged ? "binlog_row_image set to " + ReadGlobal(connection_, "binlog_row_image") : "";
    std::vector<TableLogging> logging;
    logging.reserve(tables.size());
    for (const CatalogTable& table : tables) {
      logging.push_back({table.listed.name, level});
    }
    return logging;
  }

  Connection connection_;
  Log& log_;
};

}  // namespace

std::unique_ptr<CaptureSetup> OpenCaptureSetup(const DatabaseAddress& address, Log& log) {
  return std::make_unique<MysqlCaptureSetup>(address, log);
}

}  // namespace trailgate::mysql
