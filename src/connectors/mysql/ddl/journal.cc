#include "connectors/mysql/ddl/journal.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "connectors/sql/checkpoint_table.h"

namespace trailgate::mysql {
namespace {

constexpr std::string_view kJournalColumns = R"(
  group_name varchar(255) NOT NULL,
  group_key varchar(255) NOT NULL,
  ddl_csn bigint unsigned NOT NULL,
  ddl_ordinal bigint NOT NULL,
  ddl_step bigint NOT NULL,
  ddl_state int NOT NULL,
  since_csn bigint unsigned NOT NULL,
  table_digest varchar(255) NOT NULL,
  statements longblob NOT NULL,
  undoing longblob NOT NULL,
  version int NOT NULL,
  PRIMARY KEY (group_name, group_key))";

// CBOR, since a statement need not be UTF-8.
std::string StatementsLiteral(const std::vector<sql::DdlStatement>& statements) {
  nlohmann::json list = nlohmann::json::array();
  for (const auto& [text, is_optional, table, undo, before, after] : statements) {
    list.push_back(
        nlohmann::json::array({text, is_optional, table.schema, table.name, undo, before, after}));
  }
  std::string bytes;
  nlohmann::json::to_cbor(list, bytes);
  return "x'" + ToHex(bytes) + "'";
}

std::vector<sql::DdlStatement> StoredStatements(const std::string& bytes) {
  const nlohmann::json list = nlohmann::json::from_cbor(bytes);
  std::vector<sql::DdlStatement> statements;
  statements.reserve(list.size());
  for (const nlohmann::json& parts : list) {
    const auto text = [&](std::size_t place) { return parts.at(place).get<std::string>(); };
    statements.push_back(
        {text(0), parts.at(1).get<bool>(), {text(2), text(3)}, text(4), text(5), text(6)});
  }
  return statements;
}

}  // namespace

bool DdlJournal::Entry::Covers(const SchemaWriter::Place& other) const {
  // CSNs start again when a trail's source is replaced.
  const bool is_earlier = other < place && (other.csn > since || other.csn == place.csn);
  return is_earlier || (other == place && state == State::kFinished);
}

DdlJournal::DdlJournal(Connection& connection, const TableName& checkpoint_table)
    : table_(connection, sql::TableBeside(checkpoint_table, "_ddl"),
             "('group_key', 'ddl_csn', 'table_digest')") {}

std::optional<DdlJournal::Entry> DdlJournal::Read(const CheckpointKey& key) const try {
  if (!table_.Exists()) {
    return std::nullopt;
  }
  const Result result = table_.Run("SELECT * " + table_.FromRowsSql(key));
  if (result.Empty()) {
    return std::nullopt;
  }
  const ResultRow row = result.First();
  sql::CheckCheckpointVersion(key, row.Integer("version"));
  return Entry{.place = {std::stoull(row.Text("ddl_csn")),
                         static_cast<std::uint64_t>(row.Integer("ddl_ordinal")),
                         static_cast<std::uint32_t>(row.Integer("ddl_step"))},
               .state = static_cast<Entry::State>(row.Integer("ddl_state")),
               .since = std::stoull(row.Text("since_csn")),
               .statements = StoredStatements(row.Text("statements")),
               .digest = row.Text("table_digest"),
               .undoing = StoredStatements(row.Text("undoing"))};
} catch (const nlohmann::json::exception&) {
  throw Error(
      ErrorCode::kDamaged,
      fmt::format("the row of {} in {} is damaged", key.group_name, ToString(table_.Name())),
      "see whether the target has had the latest schema change, and then delete the row");
}

void DdlJournal::Write(const CheckpointKey& key, const Entry& entry) const {
  if (!table_.Provide(kJournalColumns)) {
    throw Error(ErrorCode::kInUse,
                fmt::format("table {} exists and is not Trailgate's record of schema changes",
                            ToString(table_.Name())),
                "rename it, or give the checkpoint table another name");
  }
  table_.Run(fmt::format("REPLACE INTO {} VALUES ({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {})",
                         table_.Sql(), Literal(key.group_name), Literal(key.group_id),
                         entry.place.csn, entry.place.ordinal, entry.place.step,
                         static_cast<int>(entry.state), entry.since, Literal(entry.digest),
                         StatementsLiteral(entry.statements), StatementsLiteral(entry.undoing),
                         sql::kCheckpointVersion));
}

void DdlJournal::Forget(const CheckpointKey& key, Csn csn) const {
  if (table_.Exists()) {
    table_.Run(fmt::format("DELETE {} AND ddl_csn <= {}", table_.FromRowsSql(key), csn));
  }
}

}  // namespace trailgate::mysql
