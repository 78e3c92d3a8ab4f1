#pragma once

#include <string>

#include "connectors/mysql/ddl/cursor.h"
#include "connectors/mysql/ddl/outline.h"
#include "connectors/mysql/ddl/session.h"
#include "model/ddl.h"

namespace trailgate::mysql::ddl {

// One statement, and all that it is read against.
struct Scene {
  const binlog::Query& query;
  Server& server;
  Outline& outline;
  Cursor in{query};
  Session session{query, server};

  // A name with no database is in `home`.
  [[nodiscard]] TableName Stored(const TableName& written, std::string_view home) const;
  [[nodiscard]] TableName TakeTable();

  // Not a view, a sequence, a temporary table, or one of the server's or Trailgate's own.
  [[nodiscard]] bool IsOrdinary(const TableName& table) const;
  [[nodiscard]] bool IsTemporary(const TableName& table) const;
  // Whether the session has a temporary table in front of an ordinary one.
  [[nodiscard]] bool IsHidden(const TableName& table) const;
  // Outside the outline, only its name can tell that a table is Trailgate's.
  [[nodiscard]] bool SeemsOwn(const TableName& table) const;

  // Refuses the statement if it cannot be known.
  [[nodiscard]] std::string DefaultCollation(const std::string& database);

  [[nodiscard]] Ddl Describe(std::string operation, const TableName& table) const;
};

}  // namespace trailgate::mysql::ddl
