#pragma once

#include <cstdint>
#include <string>

#include "connectors/mysql/binlog/event.h"
#include "model/table_name.h"

namespace trailgate::mysql::ddl {

// What a statement's meaning needs of the server that logged it. Each text is empty if the server
// has no such thing.
class Server {
 public:
  virtual ~Server() = default;

  [[nodiscard]] virtual bool IsMariaDb() const = 0;
  // Such as 80033 or 101119.
  [[nodiscard]] virtual int Version() const = 0;

  // A database's or table's name, in the letter case in which it is stored.
  [[nodiscard]] virtual std::string Stored(const std::string& name) = 0;
  [[nodiscard]] virtual ListedTable Listed(const TableName& table) = 0;
  // Whether any of its tables may be captured.
  [[nodiscard]] virtual bool MayCapture(const std::string& database) = 0;

  // Whether a table that was made with no ENGINE got InnoDB, which the log does not say.
  [[nodiscard]] virtual bool DefaultsToInnoDb(const TableName& table) = 0;
  [[nodiscard]] virtual std::string CollationOfDatabase(const std::string& database) = 0;
  [[nodiscard]] virtual std::string CollationOfCharset(const std::string& charset) = 0;
  [[nodiscard]] virtual std::string CollationNumbered(std::uint32_t number) = 0;

  // CONVERT_TZ.
  [[nodiscard]] virtual std::string ConvertTime(const std::string& time, const std::string& from,
                                                const std::string& to) = 0;
};

// The session in which a statement ran.
class Session {
 public:
  // Both must outlive it.
  Session(const binlog::Query& query, Server& server) : query_(query), server_(server) {}

  [[nodiscard]] Server& OnServer() const { return server_; }

  [[nodiscard]] bool IsStrict() const;
  [[nodiscard]] bool TakesRealAsFloat() const;
  [[nodiscard]] bool PadsChars() const;
  // A mode of MariaDB's under which types or literals mean something else.
  [[nodiscard]] bool ImitatesOracle() const;
  [[nodiscard]] bool HasExplicitTimestamps() const;
  [[nodiscard]] std::string CollationOfCharset(const std::string& charset) const;
  // The modes that bear on what DDL makes and does, as sql_mode takes them.
  [[nodiscard]] std::string Modes() const;

  // When the statement began: in seconds since 1970, and as a time in UTC.
  [[nodiscard]] std::string Seconds() const;
  [[nodiscard]] std::string Start(int digits) const;

  [[nodiscard]] std::string ToUtc(const std::string& local) const;
  [[nodiscard]] std::string ToLocal(const std::string& utc) const;

  // A target may not know the session's zone, so it is given the offset that the zone had then.
  [[nodiscard]] std::string Offset() const;
  [[nodiscard]] std::string AtOffset(const std::string& local) const;
  [[nodiscard]] bool OffsetIsWholeZone() const;

 private:
  [[nodiscard]] std::string Zone() const;
  [[nodiscard]] std::string Convert(const std::string& time, const std::string& from,
                                    const std::string& to) const;

  const binlog::Query& query_;
  Server& server_;
};

}  // namespace trailgate::mysql::ddl
