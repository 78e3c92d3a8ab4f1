#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "connectors/postgres/capture_starts.h"
#include "connectors/postgres/connection.h"
#include "connectors/postgres/table_directory.h"

namespace trailgate::postgres {

// Brings tables into our publication, each with the replica identity that it needs.
class Publisher {
 public:
  struct Options {
    // A person asked for this, and so knows that earlier rows are not captured.
    bool acknowledged = false;
    // How long to keep trying for a table's lock.
    std::chrono::seconds patience{0};
  };

  Publisher(Connection& connection, const TableDirectory& directory, Options options);

  // Whether updates and deletes of the table are being published, with an identity.
  [[nodiscard]] bool IsCaptured(const SourceTable& table) const;

  // Whether the entry's columns, or an ancestor's level, need more than the table's key.
  [[nodiscard]] bool NeedsWholeRows(const SourceTable& table, const TableSelection::Entry& entry);

  struct Work {
    bool set_whole_rows = false;
    bool add = false;
  };
  // What is still to do. Throws kNotSupported if the table cannot be captured.
  [[nodiscard]] Work WorkFor(const SourceTable& table, bool whole_rows) const;

  // Does that, in one transaction. Throws with the reason if it cannot.
  void Publish(const SourceTable& table, bool whole_rows);

  void Unpublish(const SourceTable& table);

 private:
  [[nodiscard]] bool HasPublishedAncestor(const SourceTable& table) const;
  [[nodiscard]] bool IsNew(const SourceTable& table) const;
  void Change(const SourceTable& table, bool set_whole_rows, bool add);
  void Add(const SourceTable& table);
  [[nodiscard]] Error NotAllowed(const SourceTable& table, const Error& cause);

  Connection& connection_;
  const TableDirectory& directory_;
  Options options_;
};

// A superuser's part: has the event trigger look after the selection's future tables.
void CaptureFutureTables(Connection& connection, const TableSelection& selection);

}  // namespace trailgate::postgres
