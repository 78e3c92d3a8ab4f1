#include "process/dry_run_target.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "apply/refused_write.h"
#include "base/text.h"
#include "db/publisher.h"
#include "db/schema_writer.h"
#include "mapping/describe_ddl.h"
#include "mapping/mapped_row.h"
#include "params/ddl_settings.h"
#include "process/imagined_tables.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostBytesShown = 1000;

std::string Pairs(const TargetTable& table, const std::vector<WrittenColumn>& columns,
                  std::span<const Value> values, const std::vector<ComputedColumn>& computed) {
  std::vector<std::string> pairs;
  pairs.reserve(columns.size() + computed.size());
  for (const WrittenColumn& column : columns) {
    pairs.push_back(
        fmt::format("{} = {}", table.columns[column.index].name,
                    ShowValue(values[pairs.size()], column.supplied_as, kMostBytesShown)));
  }
  for (const ComputedColumn& column : computed) {
    pairs.push_back(fmt::format("{} = {}", table.columns[column.index].name, column.sql));
  }
  return fmt::format("{}", fmt::join(pairs, ", "));
}

std::string DescribeWrite(const WriteShape& shape, std::span<const Value> row) {
  const std::string table = ToString(shape.table->name);
  const std::string match = Pairs(*shape.table, shape.match, row, {});
  const std::string assign =
      Pairs(*shape.table, shape.assign, row.subspan(shape.match.size()), shape.computed);
  std::string_view otherwise = shape.if_missing == IfMissing::kIgnore ? " (if it is there)" : "";
  otherwise = shape.if_missing == IfMissing::kInsert ? " (or insert it)" : otherwise;
  switch (shape.operation) {
    case Operation::kInsert:
      return fmt::format("INSERT {}: {}", table, assign);
    case Operation::kUpdate:
      return fmt::format("UPDATE {}: {} WHERE {}{}", table, assign, match, otherwise);
    default:
      return fmt::format("DELETE {}: WHERE {}{}", table, match, otherwise);
  }
}

void PrintLine(const std::string& line) {
  if (std::puts(line.c_str()) < 0) {
    throw Error(ErrorCode::kStopped, "standard output is closed");
  }
}

// Calls run, in a transaction that is never committed. A standalone statement would commit.
class DryRunSession : public SqlSession {
 public:
  explicit DryRunSession(SqlSession& real) : real_(real) {}

  DatabaseFacts Facts() override { return real_.Facts(); }

  std::unique_ptr<PreparedCall> Prepare(const SqlCall& call) override {
    return real_.Prepare(call);
  }

  void Execute(const std::string& sql, const Location& /*where*/) override {
    PrintLine("SQLEXEC " + sql);
  }

 private:
  SqlSession& real_;
};

// The real writer knows only the real tables, so it may have no SQL for a later change.
class DryRunSchemas : public SchemaWriter {
 public:
  DryRunSchemas(Target& real, ImaginedTables& tables, std::function<void(std::string)> print)
      : real_(real), tables_(tables), print_(std::move(print)) {}

  [[nodiscard]] bool Commits() const override { return false; }
  [[nodiscard]] bool Speaks(const Ddl& ddl) const override { return real_.Schemas().Speaks(ddl); }

  std::optional<Refusal> Apply(const Job& job) override {
    for (const std::string& statement : Render(job)) {
      print_(OnOneLine(statement));
    }
    tables_.Imagine(job.ddl);
    return std::nullopt;
  }

  std::vector<std::string> Render(const Job& job) override {
    const bool follows_another = tables_.IsImagined(job.ddl.table.name);
    try {
      const std::vector<std::string> statements = real_.Schemas().Render(job);
      return statements.empty() && follows_another ? std::vector{RestateDdl(job.ddl)} : statements;
    } catch (const Error& error) {
      if (EndsConnection(error.Code())) {
        throw;
      }
      return {RestateDdl(job.ddl) +
              (follows_another ? "" : fmt::format(" (would fail: {})", error.Cause()))};
    }
  }

 private:
  Target& real_;
  ImaginedTables& tables_;
  std::function<void(std::string)> print_;
};

class DryRunTarget : public Target {
 public:
  DryRunTarget(std::unique_ptr<Target> real, bool has_checkpoint)
      : real_(std::move(real)), has_checkpoint_(has_checkpoint) {}

  Publisher* AsPublisher() override { return real_->AsPublisher(); }
  std::vector<ListedTable> ListTables() override { return tables_.ListTables(); }
  TableName NameToMake(const TablePattern& name) override { return tables_.NameToMake(name); }

  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override {
    return tables_.DescribeTable(name);
  }

  DatabaseFacts Facts() override { return real_->Facts(); }

  TableName CreateCheckpointTable(const std::optional<TablePattern>& /*name*/) override {
    return {};
  }
  void DropCheckpointTable(const TablePattern& /*name*/) override {}
  void CreateCheckpoint(const CheckpointKey& /*key*/) override {}
  void DeleteCheckpoint(const CheckpointKey& /*key*/) override {}

  std::optional<Checkpoint> LoadCheckpoint(const CheckpointKey& key) override {
    return has_checkpoint_ ? real_->LoadCheckpoint(key) : Checkpoint();
  }

  std::optional<Refusal> Write(const WritePlan& plan) override {
    if (plan.messages != nullptr) {
      for (const std::string& line : plan.messages->Render()) {
        PrintOnce(line);
      }
    }
    for (const WriteStep& step : plan.steps) {
      if (const auto* const rows = std::get_if<RowStep>(&step)) {
        for (std::size_t row = 0; row < rows->row_count; ++row) {
          PrintOnce(DescribeWrite(*rows->shape, plan.Row(*rows, row)));
        }
        continue;
      }
      for (const TruncateStep::Part& part : std::get<TruncateStep>(step).parts) {
        PrintOnce(fmt::format("TRUNCATE {}{}{}", ToString(part.table->name),
                              part.partition.empty() ? "" : ": partition ", part.partition));
      }
    }
    return std::nullopt;
  }

  std::optional<Refusal> TryWrite(const WritePlan& plan) override { return Write(plan); }

  std::shared_ptr<const TargetTable> OpenConflictTable(const CheckpointKey& /*key*/) override {
    return nullptr;
  }

  [[nodiscard]] std::string Render(const WriteShape& shape,
                                   std::span<const Value> row) const override {
    return tables_.IsImagined(shape.table->name) ? "" : real_->Render(shape, row);
  }

  SchemaWriter& Schemas() override { return schemas_; }
  SqlSession& Session() override { return session_; }

  void Commit(const CheckpointKey& /*key*/, const Checkpoint& /*expected*/,
              const Checkpoint& /*next*/) override {
    real_->Rollback();
    tables_.Commit();
    committed_loads_ = loads_;
    lines_met_ = 0;
    lines_printed_ = 0;
  }

  std::vector<TableLoad> ReadLoads(const CheckpointKey& key) override {
    if (!loads_) {
      loads_ = has_checkpoint_ ? real_->ReadLoads(key) : std::vector<TableLoad>();
      committed_loads_ = loads_;
    }
    return *loads_;
  }

  void CommitLoads(const CheckpointKey& key, std::span<const TableLoad> /*loads*/) override {
    Commit(key, {}, {});
  }

  void WriteLoads(const CheckpointKey& key, std::span<const TablePair> ended,
                  std::span<const TableLoad> loads) override {
    std::vector<TableLoad> kept = ReadLoads(key);
    std::erase_if(kept, [&](const TableLoad& load) {
      return std::ranges::find(ended, load.pair) != ended.end() ||
             std::ranges::find(loads, load.pair, &TableLoad::pair) != loads.end();
    });
    kept.insert(kept.end(), loads.begin(), loads.end());
    loads_ = std::move(kept);
  }

  void Rollback() override {
    real_->Rollback();
    tables_.Rollback();
    loads_ = committed_loads_;
    lines_met_ = 0;
  }

 private:
  void PrintOnce(const std::string& line) {
    if (++lines_met_ > lines_printed_) {
      ++lines_printed_;
      PrintLine(line);
    }
  }

  std::unique_ptr<Target> real_;
  DryRunSession session_{real_->Session()};
  ImaginedTables tables_{*real_};
  DryRunSchemas schemas_{*real_, tables_, [this](const std::string& line) { PrintOnce(line); }};
  bool has_checkpoint_;
  // As they would be. Empty until they are first read.
  std::optional<std::vector<TableLoad>> loads_;
  std::optional<std::vector<TableLoad>> committed_loads_;
  // A transaction that failed is read again, and what was printed of it should not be.
  std::size_t lines_met_ = 0;
  std::size_t lines_printed_ = 0;
};

}  // namespace

void MakeHarmless(GroupSettings& settings) {
  settings.fold = false;
  settings.why_no_fold = "a dry run shows each change";
  settings.group_operations = 1;
  settings.apply_delay = {};
  settings.discards.enabled = false;
  std::erase_if(settings.statements, [](const StandaloneSql& sql) { return sql.on_exit; });
  const auto disarm = [](auto& statement) {
    if (statement.events) {
      statement.events->shells.clear();
      statement.events->trace.reset();
    }
  };
  std::ranges::for_each(settings.rules, disarm);
  if (settings.ddl != nullptr) {
    DdlSettings ddl = *settings.ddl;
    std::ranges::for_each(ddl.filter, disarm);
    settings.ddl = std::make_shared<const DdlSettings>(std::move(ddl));
  }
}

std::unique_ptr<Target> MakeDryRunTarget(std::unique_ptr<Target> real, bool has_checkpoint) {
  return std::make_unique<DryRunTarget>(std::move(real), has_checkpoint);
}

}  // namespace trailgate
