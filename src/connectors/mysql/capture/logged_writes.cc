#include "connectors/mysql/capture/logged_writes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/ddl/cursor.h"
#include "connectors/mysql/ddl/vocabulary.h"
#include "connectors/mysql/grants.h"

namespace trailgate::mysql {
namespace {

// What a query may have before a bracket, besides what a table's definition may.
constexpr std::string_view kQueryWords =
    "select values value row where having by join straight_join lateral index key partition union "
    "except intersect all any some distinct exists over match against "
    "count sum avg min max bit_and bit_or bit_xor group_concat std stddev variance json_arrayagg "
    "json_objectagg row_number rank dense_rank lag lead position last_insert_id row_count "
    "found_rows nextval lastval sleep";

// The statement itself is not shown, as it may hold secrets.
Error LoggedAsStatement(const std::string& what) {
  return {ErrorCode::kNotSupported,
          fmt::format("{} was logged as a statement, and not as rows", what),
          "have every session use binlog_format = ROW; then load the tables that it changed anew"};
}

bool IsBuiltIn(const std::string& call) {
  constexpr std::array kLists = {kQueryWords, ddl::kExpressionWords, ddl::kPureFunctions,
                                 ddl::kClockFunctions, ddl::kVolatileFunctions};
  return std::ranges::any_of(kLists, [&](auto list) { return ddl::IsAmong(call, list); });
}

// The catalog lacks a function that the login may not see, or that has been dropped since. It only
// tells of one with a name that is built into the other product, or into a later version.
bool MayCallStoredFunction(const binlog::LoggedStatement& write, Connection& connection) {
  if (!std::ranges::all_of(write.calls, IsBuiltIn)) {
    return true;
  }
  std::string calls = "''";
  for (const std::string& call : write.calls) {
    calls += ", " + Literal(call);
  }
  return !connection
              .Execute(
                  fmt::format("SELECT 1 FROM information_schema.ROUTINES "
                              "WHERE ROUTINE_TYPE = 'FUNCTION' AND LOWER(ROUTINE_NAME) IN ({})",
                              calls))
              .Empty();
}

void RequireNoTriggers(const TableName& table, Connection& connection) {
  if (!ListTriggers(connection, table).Empty()) {
    throw LoggedAsStatement(
        fmt::format("a change to {}, whose triggers may touch captured tables,", ToString(table)));
  }
  if (!IsServersOwn(table.schema) && !HasPrivilege(connection, "TRIGGER", table)) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("a change to {} was logged as a statement, and the login cannot see "
                            "whether its triggers touch captured tables",
                            ToString(table)),
                GrantSql(connection, "TRIGGER", Identifier(table)) + "; then start again");
  }
}

}  // namespace

// Views, triggers and functions could lead anywhere.
void RequireHarmless(const binlog::LoggedStatement& write, Connection& connection,
                     SourceCatalog& catalog, const TableSelection& selection) {
  if (write.tables.empty()) {
    throw LoggedAsStatement("a change that may touch captured tables");
  }
  const TableName& table = write.tables.front();
  const std::string change = "a change to " + ToString(table);
  if (!write.makes_temporary) {
    const CatalogTable* const today = catalog.Find(table);
    if (catalog.Selects(selection, table) || (today != nullptr && today->is_view)) {
      throw LoggedAsStatement(change);
    }
    RequireNoTriggers(table, connection);
  }
  if (MayCallStoredFunction(write, connection)) {
    throw LoggedAsStatement(change + ", whose functions may touch captured tables,");
  }
  for (const TableName& read : write.reads) {
    const CatalogTable* const today = catalog.Find(read);
    if (!IsServersOwn(read.schema) && (today == nullptr || today->is_view)) {
      throw LoggedAsStatement(fmt::format(
          "{}, which reads {} that may call functions,", change,
          today == nullptr ? "what the login cannot see, and so perhaps a view" : "a view"));
    }
  }
}

}  // namespace trailgate::mysql
