#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "connectors/sqlite/capture/mark_writer.h"
#include "connectors/sqlite/database.h"
#include "db/schema_writer.h"

namespace trailgate::sqlite {

// Changes schemas within a target's transaction. Must not outlive its database.
class SqliteSchemaWriter final : public SchemaWriter {
 public:
  SqliteSchemaWriter(const Database& database, const MarkWriter& marks,
                     std::function<void()> forget_statements)
      : database_(database), marks_(marks), forget_statements_(std::move(forget_statements)) {}

  [[nodiscard]] bool Commits() const override { return false; }
  // No SQLite source has schema changes.
  [[nodiscard]] bool Speaks(const Ddl& /*ddl*/) const override { return false; }
  [[nodiscard]] std::optional<Refusal> Apply(const Job& job) override;
  [[nodiscard]] std::vector<std::string> Render(const Job& job) override;

 private:
  [[nodiscard]] std::optional<Refusal> Change(const Job& job) const;

  const Database& database_;
  const MarkWriter& marks_;
  std::function<void()> forget_statements_;
};

}  // namespace trailgate::sqlite
