#include "db/capture_setup.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/file.h"
#include "connectors/postgres/ddl/set_up.h"
#include "connectors/postgres/event_trigger.h"
#include "connectors/postgres/mark_log.h"
#include "connectors/postgres/notice_queue.h"
#include "connectors/postgres/old_rows.h"
#include "connectors/postgres/postgres.h"
#include "connectors/postgres/publications.h"
#include "connectors/postgres/publisher.h"
#include "connectors/postgres/removal.h"
#include "connectors/postgres/slot.h"
#include "connectors/postgres/source_catalog.h"
#include "connectors/postgres/source_problems.h"
#include "connectors/postgres/user_triggers.h"

namespace trailgate::postgres {
namespace {

constexpr std::chrono::seconds kLockPatience{30};

std::string LevelOf(const SourceTable& table, bool whole_rows) {
  std::string_view level = table.identity == 'i' ? "USING INDEX" : "DEFAULT";
  if (whole_rows || !table.has_key_identity) {
    level = "FULL";
  }
  return fmt::format("REPLICA IDENTITY set to {}", level);
}

class PostgresCaptureSetup : public CaptureSetup {
 public:
  PostgresCaptureSetup(DatabaseAddress address, Log& log)
      : address_(std::move(address)),
        connection_(address_, Connection::Purpose::kReading),
        log_(log) {}

  std::vector<Error> Problems(const TableSelection& tables) override {
    std::vector<Error> problems = FindServerProblems(connection_, address_);
    std::ranges::copy(FindTableProblems(connection_, tables), std::back_inserter(problems));
    if (const std::optional<Error> problem = tables.ddl ? WhyNoDdl() : std::nullopt) {
      problems.push_back(*problem);
    }
    return problems;
  }

  std::optional<Error> WhyNoDdl() override { return FindDdlProblem(connection_); }

  std::vector<TableLogging> EnableLogging(const TableSelection& tables) override {
    CheckSourceServer(connection_);
    CreatePublications(connection_);
    // First, so that a table created meanwhile is met by the trigger or by the directory.
    if (connection_.IsSuperuser()) {
      CaptureFutureTables(connection_, tables);
    }
    if (tables.ddl) {
      SetUpDdl(connection_);
    }
    const TableDirectory directory(connection_);
    std::vector<Error> failures;
    for (const TableSelection::Entry& entry : tables.entries) {
      if (!HasWildcard(entry.pattern) && !directory.Has(entry.pattern)) {
        failures.push_back(directory.NoSuchTable(entry.pattern));
        if (connection_.IsSuperuser()) {
          RemoveCaptureRule(connection_, entry.pattern);
        }
      }
    }
    RecordUsers(directory, tables, failures);
    std::vector<TableLogging> logged = PublishAll(directory, tables, failures);
    AcknowledgeNamedTables(directory, tables);
    ThrowFirst(failures);
    AddCaptureStarts(directory, tables, logged);
    return logged;
  }

  std::vector<std::shared_ptr<const TableSchema>> DescribeTables(
      const TableSelection& tables) override {
    return DescribeSourceTables(connection_, tables);
  }

  OldRows OldRowsOf(const NewColumn& column) override { return FindOldRows(connection_, column); }

  DatabaseFacts Facts() override { return FactsWithSite(connection_); }

  std::vector<TableLogging> ListLogging(const TablePattern& tables) override {
    const TableDirectory directory(connection_);
    if (!HasWildcard(tables) && !directory.Has(tables)) {
      throw directory.NoSuchTable(tables);
    }
    const TableSelection selection{.entries = {{.pattern = tables}}};
    const Publisher publisher(connection_, directory, {});
    // A partitioned table has the lowest level of its partitions.
    std::map<TableName, std::set<std::string>> levels;
    std::set<TableName> logging_users;
    for (const auto& [id, table] : directory.Tables()) {
      const Placement placement = directory.Place(table, selection);
      if (!placement.Selected()) {
        continue;
      }
      std::set<std::string>& of_root = levels[placement.root->listed.name];
      if (placement.root->logs_user) {
        logging_users.insert(placement.root->listed.name);
      }
      if (!table.partitioned || table.published) {
        const bool is_logged = table.partitioned || publisher.IsCaptured(table);
        of_root.insert(is_logged ? LevelOf(table, table.LogsWholeRows()) : "");
      }
    }
    std::vector<TableLogging> logged;
    logged.reserve(levels.size());
    for (const auto& [name, found] : levels) {
      logged.push_back({name, found.empty() ? "" : *found.begin(), logging_users.contains(name)});
    }
    AddCaptureStarts(directory, selection, logged);
    return logged;
  }

  std::vector<TableName> DisableLogging(const TablePattern& tables) override {
    if (connection_.IsSuperuser()) {
      RemoveCaptureRule(connection_, tables);
    }
    const TableDirectory directory(connection_);
    if (!HasWildcard(tables) && !directory.Has(tables)) {
      throw directory.NoSuchTable(tables);
    }
    const TableSelection selection{.entries = {{.pattern = tables}}};
    Publisher publisher(connection_, directory, {});
    std::vector<TableName> names;
    for (const auto& [id, table] : directory.Tables()) {
      if (table.published && directory.Place(table, selection).Selected()) {
        publisher.Unpublish(table);
        names.push_back(table.listed.name);
      }
    }
    UserTriggers(connection_, directory, kLockPatience)
        .Remove(tables, directory.Selected(selection));
    return names;
  }

  SourcePosition Register(const std::string& registration) override {
    CheckSourceServer(connection_);
    CreatePublications(connection_);
    Connection replication(address_, Connection::Purpose::kReplication);
    Slot(connection_, registration).CreateIfMissing();
    LogPosition position = IdentifyLog(replication);
    position.lsn = MarkLogEnd(connection_);
    return ToSourcePosition(position);
  }

  // With no table selected, it only notes the publications and the former partitions.
  void StartNotes(const std::string& file) override {
    RemoveFile(file);
    NoticeQueue notices(connection_, file, true);
    std::ignore = notices.Look(TableDirectory(connection_), {}, LoadCaptureStarts(connection_));
    notices.Settle();
  }

  Csn CurrentCsn(const std::optional<SourcePosition>& /*reference*/) override {
    return MarkLogEnd(connection_);
  }

  std::optional<LogHold> Held(const std::string& registration) override {
    return Slot(connection_, registration).Held();
  }

  bool Unregister(const std::string& registration) override {
    return Slot(connection_, registration).Drop();
  }

  std::vector<std::string> RemoveAll() override { return RemoveCaptureObjects(connection_); }

 private:
  // Before publishing, so that no captured change lacks its user.
  void RecordUsers(const TableDirectory& directory, const TableSelection& tables,
                   std::vector<Error>& failures) {
    UserTriggers triggers(connection_, directory, kLockPatience);
    for (const TableSelection::Entry& entry : tables.entries) {
      if (entry.user_names && (HasWildcard(entry.pattern) || directory.Has(entry.pattern))) {
        triggers.AddRule(entry.pattern);
      }
    }
    try {
      triggers.Complete(directory.Selected(tables));
    } catch (const Error& error) {
      if (error.Code() == ErrorCode::kUnavailable) {
        throw;
      }
      failures.push_back(error);
    }
  }

  // One table's failure does not hold back the others.
  std::vector<TableLogging> PublishAll(const TableDirectory& directory,
                                       const TableSelection& tables, std::vector<Error>& failures) {
    Publisher publisher(connection_, directory, {.acknowledged = true, .patience = kLockPatience});
    std::vector<TableLogging> logged;
    // Partitions go before their parents, which would publish them whatever their identity.
    for (const bool parents : {false, true}) {
      for (const auto& [id, table] : directory.Tables()) {
        const Placement placement = directory.Place(table, tables);
        if (table.partitioned != parents || !placement.Selected() ||
            (parents && !failures.empty())) {
          continue;
        }
        try {
          const bool whole_rows = publisher.NeedsWholeRows(table, *placement.entry);
          publisher.Publish(table, whole_rows);
          if (placement.root == &table) {
            logged.push_back({table.listed.name, LevelOf(table, whole_rows),
                              table.logs_user || placement.entry->user_names});
          }
        } catch (const Error& error) {
          if (error.Code() == ErrorCode::kUnavailable) {
            throw;
          }
          if (error.Code() == ErrorCode::kNotSupported && HasWildcard(placement.entry->pattern)) {
            Warn(error);
          } else {
            failures.push_back(error);
          }
        }
      }
    }
    return logged;
  }

  void AddCaptureStarts(const TableDirectory& directory, const TableSelection& tables,
                        std::vector<TableLogging>& logged) {
    std::map<TableName, Csn> latest;
    for (const auto& [id, start] : LoadCaptureStarts(connection_)) {
      const SourceTable* const table = directory.Find(id);
      const Placement placement = table == nullptr ? Placement() : directory.Place(*table, tables);
      if (placement.Selected() && (placement.root == table || start.had_rows)) {
        Csn& csn = latest[placement.root->listed.name];
        csn = std::max(csn, start.lsn);
      }
    }
    for (TableLogging& table : logged) {
      table.complete_after = latest[table.table];
    }
  }

  // Ends the warning that Extract repeats for a table which it published late.
  void AcknowledgeNamedTables(const TableDirectory& directory, const TableSelection& tables) {
    for (auto [id, start] : LoadCaptureStarts(connection_)) {
      const SourceTable* const table = directory.Find(id);
      if (table == nullptr || !start.had_rows || start.acknowledged) {
        continue;
      }
      const Placement placement = directory.Place(*table, tables);
      if (placement.Selected() && !HasWildcard(placement.entry->pattern)) {
        start.acknowledged = true;
        CreateBookkeeping(connection_);
        SaveCaptureStart(connection_, id, start);
      }
    }
  }

  void ThrowFirst(const std::vector<Error>& failures) {
    if (failures.empty()) {
      return;
    }
    std::for_each(failures.begin() + 1, failures.end(), [&](const Error& error) { Warn(error); });
    throw Error(failures.front());
  }

  void Warn(const Error& error) { log_.Warning(error.Cause() + "; " + error.Remedy()); }

  DatabaseAddress address_;
  Connection connection_;
  Log& log_;
};

}  // namespace

std::unique_ptr<CaptureSetup> OpenCaptureSetup(const DatabaseAddress& address, Log& log) {
  return std::make_unique<PostgresCaptureSetup>(address, log);
}

}  // namespace trailgate::postgres
