#pragma once

#include <string>
#include <utility>
#include <vector>

#include "connectors/mysql/connection.h"
#include "connectors/mysql/target/mark_writer.h"

namespace trailgate::mysql {

// A target's transaction, shared by its writes and its lookups.
class Transaction {
 public:
  explicit Transaction(Connection& connection) : connection_(connection) {}

  // The statements that must come before a piece of work, which the caller must now run. They can
  // share its round trip.
  [[nodiscard]] std::vector<std::string_view> Opening(bool guarded) {
    std::vector<std::string_view> statements;
    if (!std::exchange(is_open_, true)) {
      statements.emplace_back("BEGIN");
      marks_.NoteTransactionEnd();
    }
    marks_.AddOpening(statements);
    if (guarded) {
      statements.emplace_back("SAVEPOINT trailgate");
    }
    return statements;
  }

  void Enter(bool guarded) {
    for (const std::string_view statement : Opening(guarded)) {
      connection_.Execute(statement);
    }
  }

  // Takes back the last guarded piece of work.
  void Undo() { connection_.Execute("ROLLBACK TO trailgate"); }

  // Keeps or takes back that work. False if it has ended the transaction itself.
  [[nodiscard]] bool TryEndGuard(bool undo) {
    return !connection_.Try(undo ? "ROLLBACK TO trailgate" : "RELEASE SAVEPOINT trailgate")
                .Failed();
  }

  void Commit() { End("COMMIT"); }
  void Rollback() { End("ROLLBACK"); }

  [[nodiscard]] MarkWriter& Marks() { return marks_; }
  [[nodiscard]] const MarkWriter& Marks() const { return marks_; }

 private:
  void End(std::string_view statement) {
    if (std::exchange(is_open_, false)) {
      connection_.Execute(statement);
    }
  }

  Connection& connection_;
  MarkWriter marks_{connection_};
  bool is_open_ = false;
};

}  // namespace trailgate::mysql
