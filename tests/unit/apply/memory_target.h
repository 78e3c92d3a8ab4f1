#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "db/target.h"

namespace trailgate {

// Two tables of three text columns. `keyed` is unique on a and on b; `keyless` is a bag of rows.
// It runs the rows of a set backwards, so that nothing can rely on their order.
class MemoryTarget : public Target {
 public:
  using Row = std::array<std::string, 3>;
  using Tables = std::map<std::string, std::vector<Row>>;

  std::vector<ListedTable> ListTables() override { return {{{"s", "keyed"}}, {{"s", "keyless"}}}; }

  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override {
    auto table = std::make_shared<TargetTable>();
    table->name = name;
    for (const char* column : {"a", "b", "c"}) {
      table->columns.push_back({column, {LogicalType::kText}, false, false, true});
    }
    if (name.name == "keyed") {
      table->unique_keys = {{0}, {1}};
    }
    return table;
  }

  DatabaseFacts Facts() override { return {}; }

  TableName CreateCheckpointTable(const std::optional<TablePattern>& /*name*/) override {
    return {};
  }
  void DropCheckpointTable(const TablePattern& /*name*/) override {}
  void CreateCheckpoint(const CheckpointKey& /*key*/) override {}
  void DeleteCheckpoint(const CheckpointKey& /*key*/) override {}

  std::optional<Checkpoint> LoadCheckpoint(const CheckpointKey& /*key*/) override {
    Rollback();
    return checkpoint;
  }

  std::optional<Refusal> Write(const WritePlan& plan) override {
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
      if (const auto* truncate = std::get_if<TruncateStep>(&plan.steps[index])) {
        working_.erase(truncate->parts.front().table->name.name);
        continue;
      }
      const auto& step = std::get<RowStep>(plan.steps[index]);
      for (std::size_t row = step.row_count; row-- > 0;) {
        ++rows_written;
        if (const auto kind = WriteRow(*step.shape, plan.Row(step, row))) {
          return Refusal{index, *kind};
        }
      }
    }
    return std::nullopt;
  }

  std::optional<Refusal> TryWrite(const WritePlan& plan) override {
    Tables before = working_;
    std::optional<Refusal> refusal = Write(plan);
    if (refusal) {
      working_ = std::move(before);
    }
    return refusal;
  }

  [[nodiscard]] std::string Render(const WriteShape& shape,
                                   std::span<const Value> row) const override {
    std::string text = shape.table->name.name;
    for (const Value& value : row) {
      text.append(" ").append(value.Text());
    }
    return text + ';';
  }

  SqlSession& Session() override { throw Error(ErrorCode::kNotSupported, "it runs no SQL"); }

  void Commit(const CheckpointKey& /*key*/, const Checkpoint& expected,
              const Checkpoint& next) override {
    if (expected.position != checkpoint.position) {
      throw Error(ErrorCode::kFenced, "the checkpoint has moved");
    }
    checkpoint = next;
    committed = Tidied(working_);
    history.emplace_back(next.csn, committed);
    if (std::exchange(lose_next_commit_reply, false)) {
      throw Error(ErrorCode::kUnavailable, "the link dropped");
    }
  }

  std::vector<TableLoad> ReadLoads(const CheckpointKey& /*key*/) override { return loads; }

  void CommitLoads(const CheckpointKey& key, std::span<const TableLoad> changed) override {
    WriteLoads(key, {}, changed);
    committed = Tidied(working_);
  }

  void WriteLoads(const CheckpointKey& /*key*/, std::span<const TablePair> ended,
                  std::span<const TableLoad> changed) override {
    for (const TablePair& pair : ended) {
      std::erase_if(loads, [&](const TableLoad& old) { return old.pair == pair; });
    }
    for (const TableLoad& load : changed) {
      std::erase_if(loads, [&](const TableLoad& old) { return old.pair == load.pair; });
      loads.push_back(load);
    }
    std::ranges::sort(loads, {}, &TableLoad::pair);
  }

  void Rollback() override { working_ = committed; }

  // Sorted, and without empty tables.
  static Tables Tidied(Tables tables) {
    std::erase_if(tables, [](const auto& entry) { return entry.second.empty(); });
    for (auto& [name, rows] : tables) {
      std::ranges::sort(rows);
    }
    return tables;
  }

  Tables committed;
  Checkpoint checkpoint;
  std::vector<TableLoad> loads;
  std::vector<std::pair<Csn, Tables>> history;
  std::size_t rows_written = 0;
  bool lose_next_commit_reply = false;

 private:
  std::optional<Refusal::Kind> WriteRow(const WriteShape& shape, std::span<const Value> values) {
    std::vector<Row>& rows = working_[shape.table->name.name];
    Row row;
    if (shape.operation != Operation::kInsert) {
      const auto found = std::ranges::find_if(rows, [&](const Row& stored) {
        std::size_t place = 0;
        return std::ranges::all_of(shape.match, [&](const WrittenColumn& column) {
          return stored.at(column.index) == values[place++].Text();
        });
      });
      if (found == rows.end()) {
        return Refusal::Kind::kRowMissing;
      }
      row = *found;
      rows.erase(found);
    }
    if (shape.operation == Operation::kDelete) {
      return std::nullopt;
    }
    for (std::size_t place = 0; place < shape.assign.size(); ++place) {
      row.at(shape.assign[place].index) = values[shape.match.size() + place].Text();
    }
    const auto clashes = [&](const Row& other) { return other[0] == row[0] || other[1] == row[1]; };
    if (!shape.table->unique_keys.empty() && std::ranges::any_of(rows, clashes)) {
      return Refusal::Kind::kDuplicate;
    }
    rows.push_back(row);
    return std::nullopt;
  }

  Tables working_;
};

}  // namespace trailgate
