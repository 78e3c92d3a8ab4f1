#include "connectors/mysql/capture/later_definitions.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/mysql/binlog/statement.h"
#include "connectors/mysql/binlog/words.h"
#include "connectors/mysql/capture/logged_queries.h"
#include "connectors/mysql/capture/server_log.h"

namespace trailgate::mysql {
namespace {

// The log may spell a name in another letter case, or another character set.
std::string RoughName(std::string_view name) {
  return std::ranges::all_of(name, absl::ascii_isascii) ? LowerCase(name) : "\x80";
}

// May take in a word that is no column, such as the INDEX of DROP INDEX.
std::set<std::string> ColumnsRedefined(const binlog::Query& query) {
  std::set<std::string> columns;
  binlog::Words words(query);
  while (words.SkipPast({"ALTER", "MODIFY", "CHANGE", "RENAME", "DROP"})) {
    words.Accept({"COLUMN"});
    if (words.Accept({"IF"})) {
      words.Accept({"EXISTS"});
    }
    columns.insert(RoughName(words.Take()));
    while (words.Accept({"."})) {
      columns.insert(RoughName(words.Take()));
    }
  }
  return columns;
}

}  // namespace

void LaterDefinitions::LookFrom(const binlog::LogPlace& place) {
  while (!definitions_.empty() && definitions_.front().place.Precedes(place)) {
    definitions_.pop_front();
  }
  const binlog::LogPlace start = read_to_.Precedes(place) ? place : read_to_;
  const binlog::LogPlace end = ReadLogEnd(connection_);
  if (!start.Precedes(end)) {
    return;
  }
  QueryReader reader(connection_, {.place = start}, false);
  reader.ReadUntil([&](const binlog::LogPosition& reached) { return HasReached(reached, end); },
                   [&](const binlog::Query& query) { Note(query, reader.Group().place); });
  read_to_ = end;
}

bool LaterDefinitions::MayRedefine(const TableName& table, const Column& column) const {
  // Any ALTER TABLE may round the default of a FLOAT to six digits.
  const bool is_fragile = column.type.logical == LogicalType::kFloat32;
  const auto is_it = [&](const TableName& named) {
    return RoughName(named.schema) == RoughName(table.schema) &&
           (named.name.empty() || RoughName(named.name) == RoughName(table.name));
  };
  return std::ranges::any_of(definitions_, [&](const Definition& definition) {
    return std::ranges::any_of(definition.tables, is_it) &&
           (definition.replaces_tables || is_fragile ||
            definition.columns.contains(RoughName(column.name)));
  });
}

void LaterDefinitions::Note(const binlog::Query& query, const binlog::LogPlace& place) {
  using enum binlog::LoggedStatement::Kind;
  const binlog::LoggedStatement statement = binlog::Classify(query);
  if (statement.kind != kControl && statement.kind != kWrite && !statement.tables.empty()) {
    definitions_.push_back({place, statement.tables,
                            statement.kind == kRemoval || statement.kind == kWipe,
                            ColumnsRedefined(query)});
  }
}

}  // namespace trailgate::mysql
