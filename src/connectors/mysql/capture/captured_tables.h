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
#include "connectors/mysql/capture/source_catalog.h"

namespace trailgate::mysql {

// The selected tables, as the log describes them at the point that is being read.
class CapturedTables final : public binlog::TableResolver {
 public:
  CapturedTables(Connection& connection, TableSelection selection, Log& log);

  // Quickly, and by its name alone.
  [[nodiscard]] bool MayCapture(std::string_view schema, std::string_view table);

  const binlog::TableCodec* Resolve(const binlog::TableMapHead& table) override;
  std::vector<TruncatedTable> Interpret(const binlog::Query& query, Storage& storage) override;

  // Of the transaction whose statements come next.
  void SetCsn(Csn csn) { csn_ = csn; }

  // For a statement of a transaction that the user has had skipped.
  void PassOver(const binlog::Query& query);

  [[nodiscard]] SourceCatalog& Catalog() { return catalog_; }
  [[nodiscard]] ReaderMemory& Memory() { return guard_.Memory(); }

 private:
  struct History {
    // Every version that has been handed out, and the one in force.
    std::vector<std::shared_ptr<const TableSchema>> versions;
    std::shared_ptr<const TableSchema> latest;
    // Kept for the rows that are still to be read when a column is dropped or renamed.
    std::map<std::string, std::string> declared_types;
  };

  [[nodiscard]] std::optional<binlog::TableCodec> Describe(const binlog::TableMapHead& head);
  const std::shared_ptr<const TableSchema>& Adopt(std::shared_ptr<const TableSchema> schema);
  [[nodiscard]] binlog::LoggedStatement Classify(binlog::Query query);
  [[nodiscard]] std::vector<TruncatedTable> Truncate(const binlog::LoggedStatement& statement,
                                                     Storage& storage);
  void RequireHarmless(const binlog::LoggedStatement& write);
  void ForgetDefinitions();

  Connection& connection_;
  TableSelection selection_;
  bool folds_names_;
  SourceCatalog catalog_;
  DefinitionGuard guard_;
  Charsets charsets_;
  Csn csn_ = 0;
  std::string name_;
  absl::node_hash_map<std::string, bool> may_capture_;
  // By TableMapHead::description. Empty for a table that is not captured.
  absl::node_hash_map<std::string, std::optional<binlog::TableCodec>> codecs_;
  std::map<TableName, History> histories_;
};

}  // namespace trailgate::mysql
