#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "connectors/postgres/ddl/schema_event.h"
#include "connectors/postgres/decoder.h"
#include "connectors/postgres/table_watch.h"

namespace trailgate::postgres {

// Reads the events of the log, and so knows how the tables were arranged at the point that it has
// reached: today's catalog, with the changes that are still to come undone.
class ChangeReader : public DdlResolver {
 public:
  ChangeReader(Connection& connection, TableWatch& watch)
      : connection_(connection), watch_(watch) {}

  bool CarriesEvents(const Relation& relation) override;
  Outcome Read(std::string_view body, Lsn lsn, const BeginRecord& transaction) override;
  std::vector<Ddl> ReadCreation(const Relation& relation, const BeginRecord& transaction) override;

  // Valid until the next call.
  [[nodiscard]] const TableDirectory& DirectoryAt(const BeginRecord& transaction);

 private:
  // An event's LSN and transaction.
  using EventKey = std::pair<Lsn, std::uint64_t>;

  struct Former {
    EventKey event;
    SourceTable table;
  };

  void LoadFormers(const BeginRecord& transaction);
  [[nodiscard]] std::vector<Ddl> Translate(const SchemaEvent& event, bool rows_follow);

  Connection& connection_;
  TableWatch& watch_;
  std::set<EventKey> passed_;
  // The facts of the last CREATE TABLE AS to start at each depth.
  std::map<std::int64_t, Fields> starts_;
  // The latest first, as of this loading of the directory.
  std::vector<Former> formers_;
  std::uint64_t loading_ = 0;
  // For this transaction, unless an event has passed since.
  std::optional<std::uint64_t> directory_for_;
  TableDirectory directory_;
  bool is_rearranged_ = false;
};

}  // namespace trailgate::postgres
