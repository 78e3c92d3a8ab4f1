#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/position.h"

namespace trailgate {

// The last file of a recovered trail. It is durable, and ends at a transaction boundary.
struct StoredEnd {
  // The bytes that the file starts with.
  std::string header;
  std::uint64_t file_bytes = 0;
  // False if it holds nothing but heartbeats.
  bool describes_tables = false;
  // After its last commit or heartbeat.
  SourcePosition source_position;
};

// Keeps the bytes that a TrailWriter makes. It needs no key, and trusts nothing that it is given:
// what is malformed or out of order is refused with kDamaged.
//
// Recover() comes first, and is the only call that may follow a failure. StartFile() and Append()
// need not wait for their outcome: any later call may throw their failure. Arguments are borrowed
// only for the call.
class TrailStore {
 public:
  virtual ~TrailStore() = default;

  // Cuts off an unfinished transaction and makes all before it durable; empty for a new trail.
  [[nodiscard]] virtual std::optional<StoredEnd> Recover() = 0;

  // Between transactions: syncs the last file, and starts the next with these bytes.
  virtual void StartFile(std::string_view header) = 0;

  // Adds one block to the last file. Its checksums tie it to its trail, file and offset. It has at
  // most 256 KiB unless it holds a single larger row, and then it may come in pieces of that size.
  virtual void Append(std::string_view bytes) = 0;

  // Returns once all up to the last commit or heartbeat is durable, and visible to readers.
  virtual void Sync() = 0;
};

// Files whose names are `prefix` and nine digits. Holds the writer's lock for as long as it lives,
// and throws kInUse if another has it. A full disk is thrown as kNoSpace.
[[nodiscard]] std::unique_ptr<TrailStore> OpenLocalStore(std::filesystem::path prefix);

}  // namespace trailgate
