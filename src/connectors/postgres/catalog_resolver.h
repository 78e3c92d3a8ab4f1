#pragma once

#include <map>
#include <memory>
#include <optional>

#include "connectors/postgres/column_describer.h"
#include "connectors/postgres/decoder.h"
#include "connectors/postgres/table_watch.h"

namespace trailgate::postgres {

class ChangeReader;

// Completes pgoutput's descriptions from the catalog: type names, keys, generated columns, and the
// table that a partition belongs to. Columns and their types are always the log's own.
class CatalogResolver : public RelationResolver {
 public:
  // `changes` is null unless schema changes are captured.
  CatalogResolver(Connection& connection, TableWatch& watch, ChangeReader* changes);

  std::shared_ptr<const TableSchema> Resolve(const Relation& relation,
                                             const BeginRecord& transaction) override;
  bool NamesUsers(const Relation& relation) override;
  bool CarriesMarks(const Relation& relation) override;
  std::vector<TruncatedTable> ResolveTruncate(std::span<const std::uint32_t> relation_ids,
                                              const BeginRecord& transaction,
                                              Storage& storage) override;

  // Whether any description so far has had a column with fields.
  [[nodiscard]] bool HasMetComposites() const { return has_met_composites_; }

  // Tells the database from any other, whose tables' and columns' numbers mean something else.
  [[nodiscard]] static std::string StrandOf(Connection& connection);

 private:
  struct Known {
    Relation relation;
    std::shared_ptr<const TableSchema> schema;
    // SettledVersion(), when the catalog was last asked.
    std::optional<std::uint32_t> version;
  };

  // The table under whose name a relation's rows travel.
  struct Carrier {
    ListedTable listed;
    Oid id = 0;
  };

  // While it stays the same, equal descriptions are of the same columns. Empty if that is unsure.
  [[nodiscard]] std::optional<std::uint32_t> SettledVersion(const Relation& relation,
                                                            const BeginRecord& transaction) const;
  [[nodiscard]] bool LogsUser(Oid table) const;
  [[nodiscard]] const TableDirectory& DirectoryAt(const BeginRecord& transaction) const;
  [[nodiscard]] std::optional<Carrier> SelectedAs(const Relation& relation,
                                                  const BeginRecord& transaction);
  // The table that this one was still a partition of in that transaction, if it is none now.
  [[nodiscard]] const SourceTable* FormerRoot(const SourceTable& table,
                                              const BeginRecord& transaction) const;
  [[nodiscard]] bool EmptiesWholeTable(const TableName& root,
                                       std::span<const std::uint32_t> relation_ids,
                                       const BeginRecord& transaction) const;

  Connection& connection_;
  ColumnDescriber columns_{connection_};
  TableWatch& watch_;
  ChangeReader* changes_;
  std::string strand_;
  std::map<Oid, Known> known_;
  bool has_seen_users_ = false;
  bool has_met_composites_ = false;
};

}  // namespace trailgate::postgres
