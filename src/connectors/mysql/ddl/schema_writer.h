#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/ddl/journal.h"
#include "connectors/mysql/target/transaction.h"
#include "db/schema_writer.h"

namespace trailgate::mysql {

// Before each statement it stores what is left to do, and a digest of the statement's table. After
// a crash, a digest that has changed says that the statement has run. The server makes each whole
// or not at all, and a lock of the session keeps out a new one while a dead one's is still running.
// Must not outlive what it is given.
class MySqlSchemaWriter final : public SchemaWriter {
 public:
  MySqlSchemaWriter(Connection& connection, Transaction& transaction)
      : connection_(connection), transaction_(transaction) {}

  [[nodiscard]] bool Commits() const override { return true; }
  [[nodiscard]] bool Speaks(const Ddl& ddl) const override;
  [[nodiscard]] std::optional<Refusal> Apply(const Job& job) override;
  [[nodiscard]] std::vector<std::string> Render(const Job& job) override;

 private:
  using Entry = DdlJournal::Entry;

  void Lock(const std::string& name, Log& log);
  [[nodiscard]] std::optional<Refusal> ApplyOnce(const Job& job);
  // Returns whether the job's place has been dealt with.
  [[nodiscard]] bool Resume(const Job& job);
  // Runs what is left of it, and returns why it was refused.
  std::optional<Failure> Finish(const Job& job, Entry& entry);
  [[nodiscard]] std::optional<Failure> Run(const Job& job, const sql::DdlStatement& statement);
  [[nodiscard]] Refusal Explain(const Job& job, const Failure& failure);

  Connection& connection_;
  Transaction& transaction_;
};

}  // namespace trailgate::mysql
