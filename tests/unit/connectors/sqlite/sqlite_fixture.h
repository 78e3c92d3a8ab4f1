#pragma once

#include <gmock/gmock.h>
#include <sqlite3.h>

#include <memory>
#include <string>
#include <vector>

#include "connectors/sqlite/sqlite_target.h"
#include "support/scratch_folder.h"

namespace trailgate::sqlite {

// A target on a real file, and a second connection through which the test sees what is committed.
class SqliteFixture : public testing::Test {
 protected:
  SqliteFixture() {
    sqlite3_open("shop.db", &observer);
    Sql("PRAGMA synchronous = OFF");
    target = OpenTarget({.url = "sqlite:shop.db"});
    key.table = target->CreateCheckpointTable(std::nullopt);
    target->CreateCheckpoint(key);
  }

  ~SqliteFixture() override { sqlite3_close(observer); }

  // The rows, each with | between its columns.
  std::vector<std::string> Sql(const std::string& sql) {
    std::vector<std::string> rows;
    const auto add_row = [](void* context, int count, char** texts, char** /*names*/) {
      std::string& row = static_cast<std::vector<std::string>*>(context)->emplace_back();
      for (int i = 0; i < count; ++i) {
        row += std::string(i == 0 ? "" : "|") + (texts[i] == nullptr ? "NULL" : texts[i]);
      }
      return 0;
    };
    EXPECT_EQ(sqlite3_exec(observer, sql.c_str(), add_row, &rows, nullptr), SQLITE_OK)
        << sqlite3_errmsg(observer);
    return rows;
  }

  // Commits the plan, or rolls it back if it is refused.
  std::optional<Refusal> Apply(const WritePlan& plan) {
    std::optional<Refusal> refusal = target->Write(plan);
    if (refusal) {
      target->Rollback();
    } else {
      target->Commit(key, {}, {});
    }
    return refusal;
  }

  // One row for table t. A null pointer is NULL.
  WritePlan Plan(WriteShape shape, const std::vector<const char*>& row) {
    shape.table = target->DescribeTable({.name = "t"});
    WritePlan plan;
    plan.steps.emplace_back(RowStep{std::make_shared<WriteShape>(shape), 0, 1});
    for (const char* text : row) {
      plan.values.push_back(text ? Value(text) : Value::Null());
    }
    return plan;
  }

  std::optional<Refusal> Apply(const WriteShape& shape, const std::vector<const char*>& row) {
    return Apply(Plan(shape, row));
  }

  ScratchFolder folder;
  sqlite3* observer = nullptr;
  std::unique_ptr<Target> target;
  CheckpointKey key{.group_name = "REP1", .group_id = "0123456789abcdef"};
};

inline auto Refused(Refusal::Kind kind, const std::string& text = "") {
  return testing::Optional(
      testing::AllOf(testing::Field(&Refusal::kind, kind),
                     testing::Field(&Refusal::message, testing::HasSubstr(text))));
}

}  // namespace trailgate::sqlite
