#pragma once

#include <mysql.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "connectors/mysql/connect.h"
#include "connectors/mysql/link_check.h"
#include "connectors/mysql/quoting.h"
#include "connectors/mysql/result.h"
#include "db/address.h"
#include "db/database_facts.h"

namespace trailgate::mysql {

// A session in UTC, utf8mb4 and strict mode, with autocommit. Each wait in it ends with kStopped
// when a stop is requested, and with kUnavailable when the link is lost, even if it only falls
// silent: so wait only when the server owes an answer. After either, it is of no more use.
class Connection {
 public:
  explicit Connection(const DatabaseAddress& address);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] MYSQL* Raw() const { return handle_.get(); }
  [[nodiscard]] const DatabaseAddress& Address() const { return address_; }
  [[nodiscard]] bool IsMariaDb() const { return mariadb_connection(Raw()) != 0; }
  // Such as 80033 or 101119.
  [[nodiscard]] int Version() const { return static_cast<int>(mysql_get_server_version(Raw())); }
  // Empty if the login names none.
  [[nodiscard]] const std::string& Database() const { return facts_.name; }
  [[nodiscard]] const DatabaseFacts& Facts() const { return facts_; }
  // max_allowed_packet.
  [[nodiscard]] std::size_t LargestStatement() const { return largest_statement_; }

  // `sql` may hold several statements, which run until one fails. Returns the last result, or
  // throws the failure.
  Result Execute(std::string_view sql);

  // Like Execute(), but returns a failure, unless the link is lost.
  [[nodiscard]] Result Try(std::string_view sql);

  // Starts statements, all of whose results must then be taken. A failure is the last.
  void Send(std::string_view sql);
  [[nodiscard]] std::optional<Result> NextResult();

  // Starts one query, whose rows must then be taken with NextRow(). Throws a failure.
  void StartRows(std::string_view sql);
  [[nodiscard]] std::span<const MYSQL_FIELD> Fields() const;
  // The values last until the next call. Empty after the last row.
  [[nodiscard]] std::span<const Value> NextRow();

  // Makes calls on Raw() wait as the others do. `call` returns whether it succeeded, and so does
  // this, unless it throws for a stop or a lost link.
  bool Call(const std::function<bool()>& call);

  // Whether a read would find something, even in the library's buffers.
  [[nodiscard]] bool WaitForInput(Milliseconds timeout) const;

  // Closes a prepared statement, even when the link is of no more use.
  void Close(MYSQL_STMT* statement) const noexcept;

  // Restores what a user's statement may have changed.
  void PinSettings();

 private:
  [[nodiscard]] bool IsSilenceHarmless() const;

  DatabaseAddress address_;
  Handle handle_;
  DatabaseFacts facts_;
  SessionId session_;
  std::size_t largest_statement_ = 0;
  enum class Owed : std::uint8_t { kNothing, kFirstResult, kMoreResults } owed_ = Owed::kNothing;
  // We gave up on a call that the server may still be working on.
  bool abandoned_ = false;
  std::unique_ptr<MYSQL_RES, FreeRows> streamed_;
  std::vector<Value> row_;
};

}  // namespace trailgate::mysql
