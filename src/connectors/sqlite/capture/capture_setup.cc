#include <fmt/core.h>

#include <algorithm>

#include "connectors/sqlite/capture/capture.h"
#include "connectors/sqlite/capture/installer.h"
#include "connectors/sqlite/capture/mark_writer.h"
#include "connectors/sqlite/capture/trimmer.h"
#include "connectors/sqlite/old_rows.h"
#include "connectors/sqlite/tables.h"

namespace trailgate::sqlite {
namespace {

constexpr std::string_view kLoggingLevel = "triggers that log whole rows";
constexpr std::uint64_t kEntryOverheadBytes = 16;

class SqliteCaptureSetup final : public CaptureSetup {
 public:
  SqliteCaptureSetup(const DatabaseAddress& address, Log& log)
      : database_(OpenDatabase(address, Database::Role::kSource)), log_(log) {}

  std::vector<Error> Problems(const TableSelection& tables) override {
    std::vector<Error> problems = database_.WriteProblems();
    const Transaction looking(database_, Transaction::Mode::kRead);
    for (const CaptureProblem& problem : FindCaptureProblems(database_, tables)) {
      problems.push_back(problem.error);
    }
    return problems;
  }

  std::vector<TableLogging> EnableLogging(const TableSelection& tables) override {
    const std::int64_t before = database_.SchemaVersion();
    if (Installer(database_, Installer::Caller::kOperator, {}, log_).Review(tables) != before) {
      SayWhatTriggersMean();
    }
    return Logging(tables);
  }

  std::vector<std::shared_ptr<const TableSchema>> DescribeTables(
      const TableSelection& tables) override {
    const Transaction looking(database_, Transaction::Mode::kRead);
    std::vector<std::shared_ptr<const TableSchema>> schemas;
    for (const Finding& found : Survey(database_, tables)) {
      if (found.kind != Finding::Kind::kGone) {
        schemas.push_back(SchemaOf(found.table.name, found.table.columns));
      }
    }
    return schemas;
  }

  OldRows OldRowsOf(const NewColumn& column) override { return FindOldRows(database_, column); }

  DatabaseFacts Facts() override { return FactsWithSite(database_); }

  std::vector<TableLogging> ListLogging(const TablePattern& tables) override {
    const TableSelection selection{.entries = {{.pattern = tables}}};
    for (const CaptureProblem& problem : FindCaptureProblems(database_, selection)) {
      if (!problem.is_optional) {
        throw Error(problem.error);
      }
    }
    return Logging(selection);
  }

  std::vector<TableName> DisableLogging(const TablePattern& tables) override {
    Transaction removing(database_, Transaction::Mode::kWrite);
    std::vector<TableName> names;
    for (const auto& [name, shape] : LatestShapes(database_)) {
      const ListedTable table = ListedSourceTable(name);
      if (shape.state == Shape::State::kActive && Matches(tables, table)) {
        RetireShape(database_, shape, Shape::State::kDisabled);
        names.push_back(table.name);
      }
    }
    DropLogIfUnused();
    removing.Commit();
    return names;
  }

  SourcePosition Register(const std::string& registration) override {
    Transaction adding(database_, Transaction::Mode::kWrite);
    changes_.MakeRoomFor(1);
    changes_.AddReader(registration);
    const LogPoint end = changes_.End();
    adding.Commit();
    return ToPosition(end);
  }

  std::optional<LogHold> Held(const std::string& registration) override {
    const Transaction looking(database_, Transaction::Mode::kRead);
    const auto acknowledged =
        changes_.Exists() ? changes_.Acknowledged(registration) : std::nullopt;
    if (!acknowledged) {
      return std::nullopt;
    }
    const std::int64_t end = changes_.End().id;
    const std::uint64_t entries = end - *acknowledged;
    return LogHold{
        .bytes = entries * (kEntryOverheadBytes +
                            SampleRowBytes(database_, "trailgate_change ORDER BY id DESC")),
        .lines = {{"Change Log Reader", registration},
                  {"Acknowledged CSN", std::to_string(*acknowledged)},
                  {"Latest CSN", std::to_string(end)}}};
  }

  bool Unregister(const std::string& registration) override {
    Transaction removing(database_, Transaction::Mode::kWrite);
    const bool was_registered = changes_.Exists() && changes_.RemoveReader(registration);
    DropLogIfUnused();
    const bool has_log = changes_.Exists();
    removing.Commit();
    if (has_log) {
      Trimmer(database_, registration).Finish();
    }
    return was_registered;
  }

  std::vector<std::string> RemoveAll() override {
    if (changes_.Exists() && changes_.AcknowledgedByAll()) {
      return {"The triggers and the change log stay, as another Extract is registered."};
    }
    DisableLogging({.table = {"*"}});
    return {};
  }

 private:
  [[nodiscard]] std::vector<TableLogging> Logging(const TableSelection& tables) const {
    using enum Finding::Kind;
    const Transaction looking(database_, Transaction::Mode::kRead);
    std::vector<TableLogging> logged;
    for (const Finding& found : Survey(database_, tables)) {
      if (found.kind != kGone) {
        const bool is_logged =
            found.kind != kNew && found.kind != kDisabled && found.kind != kLapsed;
        logged.push_back({.table = ListedSourceTable(found.table.name).name,
                          .level = std::string(is_logged ? kLoggingLevel : ""),
                          .complete_after = static_cast<Csn>(found.shape.complete_after)});
      }
    }
    return logged;
  }

  void DropLogIfUnused() const {
    const std::vector<Shape> shapes = LoadShapes(database_);
    if (changes_.Exists() && !changes_.AcknowledgedByAll() &&
        std::ranges::count(shapes, Shape::State::kActive, &Shape::state) == 0) {
      changes_.Drop();
    }
  }

  void SayWhatTriggersMean() const {
    log_.Info(
        "Triggers now copy each change into the table trailgate_change. They do not see writes "
        "through sqlite3_blob_write(), and DROP COLUMN fails until DELETE TRANDATA removes them.");
    if (!database_.HasWriteAheadLog()) {
      log_.Warning(fmt::format(
          "Each read of {} holds up the application's commits, and a load or a verify first copies "
          "the whole file. PRAGMA journal_mode = WAL avoids both.",
          database_.Path()));
    }
  }

  Database database_;
  ChangeLog changes_{database_};
  Log& log_;
};

}  // namespace

std::unique_ptr<CaptureSetup> OpenCaptureSetup(const DatabaseAddress& address, Log& log) {
  return std::make_unique<SqliteCaptureSetup>(address, log);
}

}  // namespace trailgate::sqlite
