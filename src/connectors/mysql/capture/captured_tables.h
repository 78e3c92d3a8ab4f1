#pragma once

#include <absl/container/node_hash_map.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "connectors/mysql/binlog/change_decoder.h"
#include "connectors/mysql/binlog/statement.h"
#include "connectors/mysql/capture/charsets.h"
#include "connectors/mysql/capture/definition_guard.h"
#include "connectors/mysql/capture/schema_tracker.h"
#include "connectors/mysql/capture/source_catalog.h"

namespace trailgate::mysql {

// The selected tables, as the log describes them at the point that is being read.
class CapturedTables final : public binlog::TableResolver {
 public:
  // Without Start(), it knows no foreign keys and needs no file.
  CapturedTables(Connection& connection, TableSelection selection, const std::string& notes_file,
                 Log& log);

  // `notes` came with the position.
  void Start(const binlog::LogPosition& position, std::string_view notes);

  // Quickly, and by its name alone.
  [[nodiscard]] bool MayCapture(std::string_view schema, std::string_view table);

  const binlog::TableCodec* Resolve(const binlog::TableMapHead& table) override;
  std::vector<Record> Interpret(const binlog::Query& query, Storage& storage) override;

  // Of the transaction whose statements come next.
  void Enter(Csn csn, const binlog::EventGroup& group);

  // For a statement of a transaction that the user has had skipped.
  void PassOver(const binlog::Query& query);

  [[nodiscard]] SourceCatalog& Catalog() { return catalog_; }
  [[nodiscard]] SchemaTracker& Tracker() { return tracker_; }

  // Part of the notes.
  [[nodiscard]] std::string& AwaitedMarks() { return guard_.Memory().awaited_marks; }

  // Between transactions.
  void Refresh(const binlog::LogPosition& position, bool is_drained);

  // For the present position. What they name is durable.
  [[nodiscard]] std::string Notes();

  // Throws if an update or delete now may set off a foreign key that can no longer be known.
  void RequireKnownKeys();

  // Rises whenever a definition may have changed.
  [[nodiscard]] std::size_t Generation() const { return generation_; }

 private:
  struct History {
    // Every version that has been handed out, and the one in force.
    std::vector<std::shared_ptr<const TableSchema>> versions;
    std::shared_ptr<const TableSchema> latest;
    // Kept for the rows that are still to be read when a column is dropped or renamed.
    std::map<std::string, std::string> declared_types;
  };

  [[nodiscard]] std::optional<binlog::TableCodec> Describe(const binlog::TableMapHead& head);
  [[nodiscard]] std::optional<binlog::TableCodec> DescribeMarks(const binlog::TableMapHead& head);
  const std::shared_ptr<const TableSchema>& Adopt(std::shared_ptr<const TableSchema> schema);
  [[nodiscard]] std::vector<UnloggedCascade> Cascades(const TableName& table);
  [[nodiscard]] binlog::LoggedStatement Classify(const binlog::Query& query);
  [[nodiscard]] std::vector<Record> Redefine(const binlog::Query& query,
                                             const binlog::LoggedStatement& statement,
                                             Storage& storage);
  void RequireLiveKeys(const binlog::Query& query, std::span<const Ddl> changes);
  // Without DDL. `reused` are the names that the statement has given to other tables.
  [[nodiscard]] std::vector<Record> Notices(std::span<const Ddl> changes,
                                            std::span<const TableName> reused, Storage& storage);
  [[nodiscard]] std::vector<Record> Truncate(const binlog::LoggedStatement& statement,
                                             Storage& storage);
  [[nodiscard]] const TableSchema* PresentSchema(const TableName& table);
  void ForgetDefinitions();

  Connection& connection_;
  TableSelection selection_;
  bool logs_cascades_;
  SourceCatalog catalog_;
  DefinitionGuard guard_;
  Charsets charsets_;
  LiveServer server_;
  SchemaTracker tracker_;
  Csn csn_ = 0;
  bool is_in_transaction_ = false;
  std::size_t generation_ = 0;
  std::optional<std::vector<UnloggedCascade>> cascades_;
  std::string name_;
  absl::node_hash_map<std::string, bool> may_capture_;
  // By TableMapHead::description. Empty for a table that is not captured.
  absl::node_hash_map<std::string, std::optional<binlog::TableCodec>> codecs_;
  std::map<TableName, History> histories_;
};

}  // namespace trailgate::mysql
