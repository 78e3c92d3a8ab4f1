#include "connectors/mysql/capture/live_server.h"

#include <fmt/core.h>

#include "connectors/mysql/capture/server_log.h"
#include "connectors/mysql/catalog.h"

namespace trailgate::mysql {

LiveServer::LiveServer(Connection& connection, SourceCatalog& catalog, Charsets& charsets,
                       const TableSelection& selection)
    : connection_(connection),
      catalog_(catalog),
      charsets_(charsets),
      selection_(selection),
      folds_names_(ReadGlobal(connection, "lower_case_table_names") == "1") {}

// It is in its client's character set, unless the server wrote it, as for CREATE ... SELECT. Binary
// strings in it may keep it from being converted.
binlog::Query LiveServer::Readable(binlog::Query query, bool is_in_transaction, Storage& storage) {
  query.runs_mariadb_comments = IsMariaDb();
  const bool is_generated = is_in_transaction && query.text.starts_with("CREATE ");
  if (query.collation != 0 && query.text != "COMMIT" && !is_generated) {
    binlog::TextArena arena(storage);
    query.text = charsets_.OfCollation(query.collation)
                     .Convert(query.text, arena)
                     .value_or(Value(query.text))
                     .Text();
  }
  return query;
}

std::string LiveServer::Stored(const std::string& name) {
  return folds_names_ ? Ask(fmt::format("SELECT LOWER({})", Literal(name))) : name;
}

ListedTable LiveServer::Listed(const TableName& table) {
  return MayCapture(table.schema) ? catalog_.Listed(table)
                                  : ListedTable{table, table.schema == connection_.Database()};
}

bool LiveServer::MayCapture(const std::string& database) {
  return catalog_.MayMatch(selection_, database);
}

// A session may have a default of its own, and a table's engine may have been changed since. So the
// server's default counts only while the table bears it out.
bool LiveServer::DefaultsToInnoDb(const TableName& table) {
  const std::string engine = ReadGlobal(connection_, "default_storage_engine");
  return engine == "InnoDB" || ReadTableFact(connection_, table, "ENGINE") != engine;
}

std::string LiveServer::CollationOfDatabase(const std::string& database) {
  return mysql::CollationOfDatabase(connection_, database);
}

std::string LiveServer::CollationOfCharset(const std::string& charset) {
  return Ask(fmt::format("SELECT COLLATION(CONVERT('' USING {}))", Identifier(charset)));
}

std::string LiveServer::CollationNumbered(std::uint32_t number) {
  return FindCollation(connection_, number).name;
}

// Given a string, MySQL would answer with six digits after the point.
std::string LiveServer::ConvertTime(const std::string& time, const std::string& from,
                                    const std::string& to) {
  const std::size_t point = std::min(time.find('.'), time.size());
  const std::string whole =
      Ask(fmt::format("SELECT CONVERT_TZ(CAST({} AS DATETIME), {}, {})",
                      Literal(time.substr(0, point)), Literal(from), Literal(to)));
  return whole.empty() ? whole : whole + time.substr(point);
}

std::string LiveServer::Ask(const std::string& sql) {
  const Result result = connection_.Try(sql);
  result.ThrowIfTransient();
  return result.Failed() || result.Empty() ? "" : std::string(result.First().At(0).Text());
}

}  // namespace trailgate::mysql
