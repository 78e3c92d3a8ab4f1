#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/postgres/plan_writer.h"
#include "connectors/postgres/transaction.h"
#include "db/schema_writer.h"

namespace trailgate::postgres {

// Changes schemas within a target's transaction. Must not outlive what it is given.
class PostgresSchemaWriter final : public SchemaWriter {
 public:
  // `replica_role`: the session has session_replication_role = replica.
  PostgresSchemaWriter(const DatabaseAddress& address, Transaction& transaction, PlanWriter& rows,
                       bool replica_role)
      : address_(address), transaction_(transaction), rows_(rows), replica_role_(replica_role) {}

  [[nodiscard]] bool Commits() const override { return false; }
  [[nodiscard]] bool Speaks(const Ddl& ddl) const override;
  [[nodiscard]] std::optional<Refusal> Apply(const Job& job) override;
  [[nodiscard]] std::vector<std::string> Render(const Job& job) override;

 private:
  // Under the savepoint, and with only pg_catalog on the search path.
  Connection& Enter();
  [[nodiscard]] std::optional<Refusal> Change(Connection& connection, const Job& job);
  [[nodiscard]] std::optional<Refusal> AddLabels(Connection& connection, const Job& job);

  const DatabaseAddress& address_;
  Transaction& transaction_;
  PlanWriter& rows_;
  bool replica_role_;
  std::string own_search_path_;
};

}  // namespace trailgate::postgres
