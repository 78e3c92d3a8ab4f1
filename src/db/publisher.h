#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "model/record.h"

// A target that keeps no tables, and takes each change as a message: Kafka, or a folder of files.
namespace trailgate {

struct CheckpointKey;

// Encoded changes, in order. Only the target whose encoders made them can write them.
class Messages {
 public:
  virtual ~Messages() = default;

  [[nodiscard]] virtual std::size_t Bytes() const = 0;

  // For a person: one line each.
  [[nodiscard]] virtual std::vector<std::string> Render() const = 0;
};

// What one MAP makes of one version of a source table.
struct PublishedTable {
  TableName name;
  TableName source;
  std::vector<Column> columns;
  // Indexes into `columns`. Empty if its rows have no key.
  std::vector<std::size_t> key;
  std::vector<std::string> token_names;
};

// An image has one value for each column of the table, or is empty.
struct PublishedChange {
  // Empty for a TRUNCATE.
  std::optional<Operation> operation;
  // Empty for an update whose source logged no old values, and whose key is as it was.
  std::span<const Value> before;
  std::span<const Value> after;
  std::span<const Value> tokens;
  BeginRecord transaction;
  // Where the transaction starts.
  TrailPosition trail_position;
  // Counts the transaction's changes from 1.
  std::uint64_t ordinal = 0;
  // It is part of a load.
  bool is_loaded = false;
};

// This one change cannot be published, though others can.
class RefusedChange : public Error {
 public:
  RefusedChange(std::string cause, std::string remedy, std::string sql_state)
      : Error(ErrorCode::kRowRefused, std::move(cause), std::move(remedy)),
        sql_state_(std::move(sql_state)) {}

  [[nodiscard]] const std::string& SqlState() const { return sql_state_; }

 private:
  std::string sql_state_;
};

class ChangeEncoder {
 public:
  virtual ~ChangeEncoder() = default;

  // Adds to `messages`, making them if they are null. After a RefusedChange they are as they were.
  virtual void Encode(const PublishedChange& change, std::shared_ptr<Messages>& messages) = 0;
};

// One thread may use it and its encoders while another writes to its target. Nothing that has been
// written is published before the target commits.
class Publisher {
 public:
  virtual ~Publisher() = default;

  // It must not outlive the target.
  [[nodiscard]] virtual std::unique_ptr<ChangeEncoder> EncoderFor(const PublishedTable& table) = 0;

  // Whether readers may have seen a message about that table from this checkpoint's Replicat.
  [[nodiscard]] virtual bool HasPublished(const CheckpointKey& key, const TableName& table) = 0;

  // Does what falls due with time. The running Replicat calls it about once a second, or more.
  virtual void Tend(const CheckpointKey& key) = 0;
};

}  // namespace trailgate
