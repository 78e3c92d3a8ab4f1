#pragma once

#include <fmt/format.h>
#include <libpq-fe.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/stop.h"
#include "base/storage.h"
#include "connectors/postgres/result.h"
#include "db/address.h"
#include "db/database_facts.h"
#include "model/table_name.h"

namespace trailgate::postgres {

// A session whose settings give every value its canonical text. Each wait in it ends with
// kStopped when a stop is requested, and with kUnavailable when the link is lost, even if
// it only falls silent: so wait only when the server owes an answer.
class Connection {
 public:
  enum class Purpose : std::uint8_t {
    kReading,      // only pg_catalog is on the search path
    kReplication,  // the same, for the replication protocol
    kWriting,      // keeps the role's search path, which its triggers may rely on
  };

  Connection(const DatabaseAddress& address, Purpose purpose);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] PGconn* Raw() const { return connection_.get(); }
  // Such as 150018.
  [[nodiscard]] int Version() const { return PQserverVersion(Raw()); }
  [[nodiscard]] std::string User() const { return PQuser(Raw()); }
  [[nodiscard]] std::string Database() const { return PQdb(Raw()); }
  [[nodiscard]] DatabaseFacts Facts() const;
  [[nodiscard]] bool IsSuperuser() const;
  [[nodiscard]] bool InTransaction() const { return PQtransactionStatus(Raw()) != PQTRANS_IDLE; }

  // Returns the last result, or throws the failure. Without parameters, `sql` may hold several
  // statements.
  Result Execute(const std::string& sql, const std::vector<std::string>& parameters = {});

  // Like Execute(), but returns a failure.
  [[nodiscard]] Result Try(const std::string& sql, const std::vector<std::string>& parameters = {});

  // Like Execute(), for a query that is run for table after table, and so is planned only once.
  // The statements of `first`, which end with a semicolon, go before it in the same transaction.
  Result ExecuteOften(const std::string& sql, const std::vector<std::string>& parameters,
                      std::string_view first = "");

  // From now on these statements, which end with a semicolon, go before any others that have no
  // parameters and begin a transaction.
  void OpenTransactionsWith(std::string sql) { opening_ = std::move(sql); }

  // Like Execute(), but hands over the rows one at a time.
  void ForEachRow(const std::string& sql, const std::vector<std::string>& parameters,
                  const std::function<void(const ResultRow&)>& take);

  // Runs and commits SQL that a user wrote, dropping its rows. Returns a failure. Whatever it sets,
  // values keep their canonical text.
  [[nodiscard]] Result RunUserStatement(const std::string& sql);

  // Takes the return value of a libpq call that gives 0 or less for a broken link.
  void Check(int status) const;

  // Sends all that is queued.
  void Flush() const;

  // The next result, which does not exist at the end of a command.
  [[nodiscard]] Result NextResult() const;

  // Reads to the end of the command or the start of a COPY; returns a failure or the last result.
  [[nodiscard]] Result FinishCommand() const;

  // Reads a command that has been flushed to its end, one row at a time; returns a failure, or
  // else its first result.
  [[nodiscard]] Result FinishWithFirstRow() const;

  // Returns whether a result is ready.
  [[nodiscard]] bool WaitForResult(Milliseconds timeout) const;
  // Returns whether any has come.
  bool WaitForInput(Milliseconds timeout) const;  // NOLINT(modernize-use-nodiscard)

  // For a session that is to receive much, which then takes far fewer calls of the kernel.
  void EnlargeInputBuffer();

  struct CopyData {
    // Empty if no whole message has been received.
    std::string_view message;
    bool ended = false;
  };

  // Takes the next message of a COPY out of what has been received, without waiting.
  [[nodiscard]] CopyData TakeCopyData(Storage& storage) const;

  // Set once the server has warned that a publication is missing, which it then treats as empty.
  [[nodiscard]] const std::optional<std::string>& PublicationWarning() const { return warning_; }

 private:
  static void OnNotice(void* self, const PGresult* notice);
  void PinSettings(Purpose purpose);
  void OfferForReuse();
  bool Wait(WaitFor what, Milliseconds timeout) const;
  void CheckSilentLink(WaitFor what) const;

  // For ConnectionReuse. Empty if it is of no use to others.
  std::string reuse_key_;
  std::shared_ptr<PGconn> connection_;
  std::optional<std::string> warning_;
  std::string opening_;
  // The names of ExecuteOften()'s statements, by their text.
  std::map<std::string, std::string> prepared_;
  // As in link_check.h. Empty until the server has first answered.
  std::string session_;
  // How long we have waited since the server last took or sent anything.
  mutable Milliseconds silence_{0};
};

[[nodiscard]] std::string Identifier(std::string_view name);
[[nodiscard]] std::string Identifier(const TableName& table);
[[nodiscard]] std::string Literal(std::string_view text);
// The text of an array of numbers, or of words that need no quotes.
[[nodiscard]] std::string ArrayOf(const auto& items) {
  return fmt::format("{{{}}}", fmt::join(items, ","));
}

}  // namespace trailgate::postgres
