#include "connectors/postgres/rewritten_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "base/file.h"
#include "home/state_file.h"

namespace trailgate::postgres {
namespace {

// A length of 0 is that of no text, and -1 has no limit.
constexpr std::string_view kTableMarksSql = R"(
  SELECT c.oid AS id, jsonb_build_object('file', relfilenode, 'columns', jsonb_object_agg(attnum,
    jsonb_build_object('xid', a.xmin::text, 'type', atttypid || '/' || atttypmod,
      'length', CASE WHEN atttypid IN ('text'::regtype, 'varchar'::regtype) THEN atttypmod
                     ELSE 0 END,
      'missing', atthasmissing))) AS marks
  FROM pg_class c JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
  WHERE c.oid = ANY ($1) AND relkind = 'r' GROUP BY c.oid, relfilenode)";

constexpr std::string_view kEnumMarksSql = R"(
  SELECT enumtypid AS id, jsonb_object_agg(oid, hashtextextended(enumlabel::text, 0)) AS marks
  FROM pg_enum GROUP BY 1)";

// Through arrays, domains and composite types too.
constexpr std::string_view kEnumUsersSql = R"(
  WITH RECURSIVE holder(id) AS (
    SELECT $1::oid
    UNION
    SELECT coalesce((SELECT reltype FROM pg_class c
                     WHERE c.tableoid = d.classid AND c.oid = d.objid), d.objid)
    FROM holder JOIN pg_depend d ON d.refclassid = 'pg_type'::regclass AND d.refobjid = holder.id
    WHERE d.classid IN ('pg_type'::regclass, 'pg_class'::regclass))
  SELECT typrelid FROM holder JOIN pg_type t ON t.oid = holder.id WHERE typrelid <> 0)";

std::map<Oid, std::string> MarksIn(const Result& result) {
  std::map<Oid, std::string> marks;
  for (const ResultRow& row : result.Rows()) {
    marks[row.Id("id")] = row.Text("marks");
  }
  return marks;
}

// Such a change of type needs no rewrite by itself. Any other shows in the table's description.
bool KeepsItsValues(const nlohmann::json& before, const nlohmann::json& after) {
  const int from = before.at("length");
  const int to = after.at("length");
  return before.at("type") == after.at("type") ||
         (from != 0 && (to == -1 || (from > 0 && to >= from)));
}

// Among its first rows; empty if they cannot be read. `condition` is on xmin, with `xid` as $1.
// VACUUM FULL and CLUSTER leave each row the transaction that it had, which ALTER TABLE does not.
std::optional<bool> HasRowsWhere(Connection& connection, Oid table, std::string_view condition,
                                 const std::string& xid) {
  const Result name =
      connection.Execute("SELECT $1::oid::regclass AS name", {std::to_string(table)});
  const Result rows =
      connection.Try(fmt::format("SELECT FROM (SELECT xmin FROM ONLY {} LIMIT 10000) first "
                                 "WHERE {} LIMIT 1",
                                 name.First().Text("name"), condition),
                     {xid});
  if (rows.Failed() && rows.IsTransient()) {
    throw rows.ToError();
  }
  return rows.Failed() ? std::nullopt : std::optional(!rows.Empty());
}

bool HasRowsFrom(Connection& connection, Oid table, const std::string& xid) {
  return HasRowsWhere(connection, table, "xmin = $1::xid", xid).value_or(true);
}

bool HasRowsBefore(Connection& connection, Oid table, const std::string& xid) {
  return !xid.empty() &&
         HasRowsWhere(connection, table, "age(xmin) > age($1::xid)", xid).value_or(false);
}

bool WasRewritten(Connection& connection, Oid table, const nlohmann::json& before,
                  const nlohmann::json& after) {
  if (before.at("file") == after.at("file")) {
    return false;
  }
  bool has_other_cause = false;
  std::string doubtful_xid;
  for (const auto& [number, column] : after.at("columns").items()) {
    const auto earlier = before.at("columns").find(number);
    if (earlier == before.at("columns").end() || !KeepsItsValues(*earlier, column)) {
      has_other_cause = true;
    } else if (earlier->at("xid") != column.at("xid")) {
      // Every rewrite alters a column whose default had stood in for its old rows' values.
      if (!earlier->at("missing").get<bool>()) {
        return true;
      }
      doubtful_xid = column.at("xid").get<std::string>();
    }
  }
  return !doubtful_xid.empty() && !has_other_cause && HasRowsFrom(connection, table, doubtful_xid);
}

enum class LabelChange : std::uint8_t { kNone, kRenamed, kReused };

LabelChange CompareLabels(const nlohmann::json& before, const nlohmann::json& after) {
  LabelChange change = LabelChange::kNone;
  for (const auto& [id, label] : before.items()) {
    if (after.value(id, label) == label) {
      continue;
    }
    if (std::ranges::find(after, label) != after.end()) {
      return LabelChange::kReused;
    }
    change = LabelChange::kRenamed;
  }
  return change;
}

// Calls `compare` with the id and both marks of each that has changed.
void ForEachChangedMark(const std::map<Oid, std::string>& before,
                        const std::map<Oid, std::string>& after, const auto& compare) {
  for (const auto& [id, marks] : after) {
    if (const auto earlier = before.find(id); earlier != before.end() && earlier->second != marks) {
      compare(id, nlohmann::json::parse(earlier->second), nlohmann::json::parse(marks));
    }
  }
}

}  // namespace

RewriteWatch::RewriteWatch(Connection& connection, std::filesystem::path file)
    : connection_(connection), file_(std::move(file)) {
  if (PathExists(file_)) {
    const nlohmann::json state =
        ReadStateFile(file_, "delete it, and run trailgate verify for each Replicat");
    tables_ = state.value("tables", Marks());
    enums_ = state.value("enums", Marks());
    horizon_ = state.value("horizon", "");
  }
}

RewriteWatch::Findings RewriteWatch::Look(std::span<const Oid> tables) {
  const Result oldest =
      connection_.Execute("SELECT txid_snapshot_xmin(txid_current_snapshot()) % 4294967296 AS xid");
  next_horizon_ = oldest.First().Text("xid");
  next_tables_ = MarksIn(connection_.Execute(std::string(kTableMarksSql),
                                             {fmt::format("{{{}}}", fmt::join(tables, ","))}));
  next_enums_ = MarksIn(connection_.Execute(std::string(kEnumMarksSql)));
  Findings findings;
  using Json = nlohmann::json;
  ForEachChangedMark(tables_, next_tables_, [&](Oid table, const Json& before, const Json& after) {
    if (WasRewritten(connection_, table, before, after) &&
        !HasRowsBefore(connection_, table, horizon_)) {
      findings.rewritten.insert(table);
    }
  });
  ForEachChangedMark(enums_, next_enums_, [&](Oid type, const Json& before, const Json& after) {
    const LabelChange change = CompareLabels(before, after);
    if (change == LabelChange::kNone) {
      return;
    }
    const Result users = connection_.Execute(std::string(kEnumUsersSql), {std::to_string(type)});
    for (const ResultRow& user : users.Rows()) {
      if (const Oid table = user.Id("typrelid"); next_tables_.contains(table)) {
        (change == LabelChange::kReused ? findings.rewritten : findings.relabelled).insert(table);
      }
    }
  });
  return findings;
}

void RewriteWatch::Settle() {
  horizon_ = next_horizon_;
  if (next_tables_ != tables_ || next_enums_ != enums_) {
    WriteStateFile(file_,
                   {{"tables", next_tables_}, {"enums", next_enums_}, {"horizon", horizon_}});
    tables_ = next_tables_;
    enums_ = next_enums_;
  }
}

}  // namespace trailgate::postgres
