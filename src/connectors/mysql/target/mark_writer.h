#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/mysql/target/own_table.h"

namespace trailgate::mysql {

// Writes the marks of binlog/mark_reader.h, if the server logs rows.
class MarkWriter {
 public:
  explicit MarkWriter(Connection& connection) : connection_(connection) {}

  // Between transactions. It may be repeated.
  const Marking& Start(const TableName& checkpoint_table);

  // For another connection of the same login.
  void StartLike(const MarkWriter& other);

  void Use(const std::string& mark);

  // Adds what the open transaction lacks. The views last until the next Use().
  void AddOpening(std::vector<std::string_view>& statements);
  void NoteTransactionEnd() { is_due_ = true; }

  // Between transactions: runs one statement that changes `table`, and commits it.
  [[nodiscard]] Result Try(const std::string& sql, const TableName& table);

 private:
  void Open(const OwnTable& table);
  [[nodiscard]] std::string InsertSql(std::string_view time, std::string_view mark) const;
  void Announce(std::string_view mark);

  Connection& connection_;
  std::optional<Marking> marking_;
  // Quoted. Empty if no marks are written.
  std::string table_;
  std::string mark_;
  std::string insert_;
  std::string delete_;
  bool is_due_ = true;
};

[[nodiscard]] DatabaseFacts FactsWithSite(Connection& connection);

void DropUnprovenMarks(Connection& connection, const TableName& checkpoint_table);

}  // namespace trailgate::mysql
