#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "connectors/postgres/log_position.h"
#include "connectors/postgres/wire.h"
#include "model/ddl.h"
#include "model/journey.h"
#include "model/record.h"

namespace trailgate::postgres {

// A table as pgoutput describes it, at the log position of the rows that follow.
struct Relation {
  struct Attribute {
    std::string name;
    std::uint32_t type_id = 0;
    std::int32_t type_modifier = -1;
    bool in_identity = false;

    bool operator==(const Attribute&) const = default;
  };

  std::uint32_t id = 0;
  TableName name;
  bool logs_whole_rows = false;
  std::vector<Attribute> attributes;

  bool operator==(const Relation&) const = default;
};

// What the decoder needs to know beyond the messages themselves.
class RelationResolver {
 public:
  virtual ~RelationResolver() = default;

  // Null for a table that is not selected. The schema starts with the relation's attributes.
  [[nodiscard]] virtual std::shared_ptr<const TableSchema> Resolve(
      const Relation& relation, const BeginRecord& transaction) = 0;

  // Whether an insert into this relation, which is not selected, names its transaction's user.
  [[nodiscard]] virtual bool NamesUsers(const Relation& relation) = 0;

  // Whether such an insert is a mark of model/journey.h.
  [[nodiscard]] virtual bool CarriesMarks(const Relation& /*relation*/) { return false; }

  // What emptying these resolved relations together means for the tables that they belong to.
  [[nodiscard]] virtual std::vector<TruncatedTable> ResolveTruncate(
      std::span<const std::uint32_t> relation_ids, const BeginRecord& transaction,
      Storage& storage) = 0;
};

// What it needs in order to give schema changes.
class DdlResolver {
 public:
  struct Outcome {
    std::vector<Ddl> changes;
    // Rows may now travel under another name, though pgoutput does not describe their table again.
    bool moves_tables = false;
  };

  virtual ~DdlResolver() = default;

  // Whether inserts into this relation, which is not selected, are events. Their first columns are
  // a body and an LSN.
  [[nodiscard]] virtual bool CarriesEvents(const Relation& relation) = 0;

  [[nodiscard]] virtual Outcome Read(std::string_view body, Lsn lsn,
                                     const BeginRecord& transaction) = 0;

  // The relation's creation, if the rows that it was made with are about to come before its event.
  [[nodiscard]] virtual std::vector<Ddl> ReadCreation(const Relation& relation,
                                                      const BeginRecord& transaction) = 0;
};

// Turns pgoutput messages, protocol 1, into records. Transactions before its position are dropped,
// so the server may repeat them.
class Decoder {
 public:
  Decoder(RelationResolver& resolver, const LogPosition& position, DdlResolver* ddl = nullptr);

  // The records view `message`, which must lie in the batch's storage.
  void Decode(std::string_view message, RecordBatch& batch);

  // The server has sent every transaction whose commit starts before `lsn`.
  void Reached(Lsn lsn);

  // Between transactions, adds a heartbeat if one is due, or the position has moved on since the
  // last commit or heartbeat.
  void AddHeartbeat(RecordBatch& batch, Timestamp time, bool is_due);

  [[nodiscard]] bool InTransaction() const { return transaction_.has_value(); }
  [[nodiscard]] Lsn Position() const { return position_.lsn; }
  // Empty inside a transaction.
  [[nodiscard]] std::optional<LogPosition> Boundary() const {
    return InTransaction() ? std::nullopt : std::optional(position_);
  }

 private:
  struct Transaction {
    BeginRecord begin;
    // It lies before our position.
    bool repeated = false;
    // Its begin record has been added, which waits for its first selected change.
    bool announced = false;
    std::string_view user;
  };

  void DecodeBegin(MessageReader& reader);
  void DecodeCommit(MessageReader& reader, RecordBatch& batch);
  void DecodeRelation(MessageReader& reader, RecordBatch& batch);
  void DecodeRow(Operation operation, MessageReader& reader, RecordBatch& batch);
  void Resolve(const Relation& relation, RecordBatch& batch);
  void DecodeOwnRow(std::uint32_t relation_id, MessageReader& reader, RecordBatch& batch);
  void AddDdls(std::vector<Ddl> changes, RecordBatch& batch);
  void DecodeTruncate(MessageReader& reader, RecordBatch& batch);
  [[nodiscard]] Transaction& Open();
  [[nodiscard]] const TableSchema* SchemaOf(std::uint32_t relation_id, RecordBatch& batch);
  // It is built in place, as copying a row's record takes as long as decoding it.
  template <typename Change>
  void AddChange(RecordBatch& batch, auto... members);
  [[nodiscard]] std::string_view ReportPosition(RecordBatch& batch);

  RelationResolver& resolver_;
  DdlResolver* ddl_;
  LogPosition position_;
  Lsn reported_;
  std::optional<Transaction> transaction_;
  absl::flat_hash_map<std::uint32_t, std::shared_ptr<const TableSchema>> schemas_;
  std::unordered_set<std::uint32_t> user_logs_;
  std::unordered_set<std::uint32_t> event_logs_;
  std::unordered_set<std::uint32_t> mark_logs_;
  MarkInForce mark_;
  // With schema changes, to resolve them again.
  std::unordered_map<std::uint32_t, Relation> relations_;
  // Every login so far, for records to view.
  std::unordered_set<std::string> users_;
  std::string token_;
};

}  // namespace trailgate::postgres
