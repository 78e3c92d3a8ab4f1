#include <fmt/core.h>

#include <algorithm>

#include "connectors/open.h"
#include "copy/capture_mapping.h"
#include "copy/first_descriptions.h"
#include "copy/row_evidence.h"
#include "home/layout.h"
#include "home/report.h"
#include "home/source_sites.h"
#include "mapping/capture_rules.h"
#include "model/ddl.h"
#include "process/capture_input.h"
#include "process/new_tables.h"
#include "process/source_tables.h"

namespace trailgate {
namespace {

class DatabaseInput final : public CaptureInput {
 public:
  DatabaseInput(RunningGroup& running, Log& log)
      : running_(running),
        settings_(running.settings),
        log_(log),
        selection_(SelectionOf(settings_)),
        source_(OpenSource(RequireDatabase(settings_),
                           {RegistrationName(running.group.name), running.group.begin.csn,
                            selection_, running.group.skip_through,
                            GroupPath(kGroupFolder, running.group.name, kSourceNotesExtension)},
                           log)) {}

  void Start(const SourcePosition& position) override {
    RequireDdlIfWanted();
    source_->Start(position);
    site_ = source_->Site();
    NoteSourceSite(settings_.database, site_);
    if (selection_.ddl) {
      identity_ = ReadProfile(settings_.database).identity;
    }
    start_ = position;
  }

  DatabaseFacts Check(std::span<const SourcePosition> ends) override {
    source_->EndTransactionsAt(ends);
    log_.Info(fmt::format("Capturing {} after CSN {}.", Describe(settings_.database), start_.csn));
    new_tables_.Start(
        start_, [this] { return PresentTables(); }, log_);
    DatabaseFacts facts = CheckRules();
    DescribeNewTables();
    facts.site = site_;
    return facts;
  }

  ReadState Read(RecordBatch& batch, Milliseconds patience) override {
    const ReadState state = source_->Read(batch, patience);
    if (selection_.ddl) {
      MarkSchemaChanges(batch);
    } else {
      first_descriptions_.Insert(batch);
    }
    new_tables_.Insert(batch);
    return state;
  }

  void Acknowledge(const SourcePosition& position) override {
    source_->Acknowledge(position);
    durable_ = position.csn;
    first_descriptions_.Acknowledge(durable_, false);
    new_tables_.Acknowledge(durable_);
  }

  void Close() override {
    first_descriptions_.Acknowledge(durable_, true);
    source_->Close();
  }

  EndQuery AskForEnd() override {
    return [end = source_->CurrentEnd()] { return SourcePosition{.csn = end}; };
  }

 private:
  void RequireDdlIfWanted() const {
    if (!selection_.ddl) {
      return;
    }
    SilentLog silent;
    if (const auto error = OpenCaptureSetup(settings_.database, silent)->WhyNoDdl()) {
      throw Error(*error);
    }
  }

  [[nodiscard]] NewTables::Found PresentTables() {
    SilentLog silent;
    return {.tables = OpenCaptureSetup(settings_.database, silent)->DescribeTables(selection_),
            .may_have_rows =
                [this](const TableSchema& table) {
                  return SourceMayHaveRows(settings_.database, table);
                },
            .last_transaction_id = source_->LastTransactionId(),
            .end = source_->CurrentEnd()};
  }

  void DescribeNewTables() try {
    if (selection_.ddl) {
      first_descriptions_.Remove();
    } else if (!first_descriptions_.HasDescribedAll(source_->ListTables(), selection_)) {
      SilentLog silent;
      const auto tables = OpenCaptureSetup(settings_.database, silent)->DescribeTables(selection_);
      first_descriptions_.Add(tables, source_->CurrentEnd());
    }
  } catch (const Error& error) {
    if (error.IsInterruption()) {
      throw;
    }
    WarnOf(error, "A change before the first row of a new table may go unnoticed", log_);
  }

  // So that no Replicat makes one again in the table that it came from.
  void MarkSchemaChanges(RecordBatch& batch) {
    for (Record& record : batch.records) {
      if (auto* const change = std::get_if<DdlRecord>(&record)) {
        const auto marked = std::make_shared<Ddl>(*change->ddl);
        marked->made_at = {identity_, registration_, marked->table.name,
                           marked->new_name.value_or(ListedTable()).name};
        marked->site = site_;
        change->ddl = marked.get();
        batch.storage.Keep(marked, sizeof(Ddl) + marked->native.size());
      }
    }
  }

  // Tries each statement on today's tables.
  [[nodiscard]] DatabaseFacts CheckRules() const {
    if (std::ranges::all_of(settings_.rules, IsPlain) && settings_.excluded_users.empty()) {
      return {};
    }
    SilentLog silent;
    const std::unique_ptr<CaptureSetup> catalog = OpenCaptureSetup(settings_.database, silent);
    CaptureMapping mapping(settings_, catalog->Facts(), silent);
    for (const auto& table : catalog->DescribeTables(selection_)) {
      mapping.RequireLogging(*table);
      mapping.LeftOut().NoteIfUnknown(*table);
    }
    mapping.LeftOut().Save();
    return mapping.Tracker().Process().database;
  }

  RunningGroup& running_;
  const GroupSettings& settings_;
  Log& log_;
  TableSelection selection_;
  std::unique_ptr<Source> source_;
  FirstDescriptions first_descriptions_{running_.group.name};
  NewTables new_tables_{running_};
  SourcePosition start_;
  Csn durable_ = 0;
  std::string site_;
  std::string identity_;
  std::string registration_ = RegistrationName(running_.group.name);
};

}  // namespace

std::unique_ptr<CaptureInput> OpenDatabaseInput(RunningGroup& running, Log& log) {
  return std::make_unique<DatabaseInput>(running, log);
}

}  // namespace trailgate
