#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "model/schema.h"
#include "model/table_selection.h"

namespace trailgate::mysql {

struct CatalogTable {
  ListedTable listed;
  // Not a view, a sequence or one of Trailgate's own.
  bool holds_data = true;
  bool is_view = false;
  // WITH SYSTEM VERSIONING, whose log is that of its hidden history.
  bool is_versioned = false;
  // A snapshot shows it as it was.
  bool is_transactional = true;
  bool is_innodb = true;
  std::string collation;
};

struct SourceColumn {
  std::string name;
  std::string type;
  // Empty if it has none.
  std::string charset;
  // Its place in the key, from 1; 0 if it is not in it.
  std::size_t key_place = 0;
};

// A source's tables as they are now, so far as the login may see them. Each database is read when
// it is first needed.
class SourceCatalog {
 public:
  explicit SourceCatalog(Connection& connection) : connection_(connection) {}

  // Null if there is none.
  [[nodiscard]] const CatalogTable* Find(const TableName& table);

  // For a table that may be gone.
  [[nodiscard]] ListedTable Listed(const TableName& table);

  // Whether the selection takes it. Never one of the server's own, or of Trailgate's.
  [[nodiscard]] bool Selects(const TableSelection& selection, const TableName& table);

  // Whether it could take any table of that database.
  [[nodiscard]] bool MayMatch(const TableSelection& selection, const std::string& schema) const;

  // In order of name.
  [[nodiscard]] std::vector<CatalogTable> Selected(const TableSelection& selection);

  // An error for each table that is named in full, and is not there.
  [[nodiscard]] std::vector<Error> FindMissing(const TableSelection& selection);

  // Empty if the table is gone.
  [[nodiscard]] const std::vector<SourceColumn>& Columns(const TableName& table);

  // As TableSchema lists them, but only those that change selected tables.
  [[nodiscard]] std::vector<UnloggedCascade> Cascades(const TableSelection& selection,
                                                      const TableName& table);

  [[nodiscard]] std::shared_ptr<const TableSchema> Describe(const TableSelection& selection,
                                                            const TableName& table);

  // The databases of which it could take a table, in order.
  [[nodiscard]] std::vector<std::string> SchemasFor(const TableSelection& selection);
  [[nodiscard]] const std::map<std::string, CatalogTable>& TablesIn(const std::string& schema);

  // Has everything read again.
  void Forget();

 private:
  Connection& connection_;
  std::map<std::string, std::map<std::string, CatalogTable>> tables_;
  std::map<TableName, std::vector<SourceColumn>> columns_;
  std::optional<std::vector<UnloggedCascade>> cascades_;
};

[[nodiscard]] TableSelection EveryTable();

[[nodiscard]] Error IsVersioned(const TableName& table);

}  // namespace trailgate::mysql
