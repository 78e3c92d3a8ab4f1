#include "connectors/postgres/rewritten_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "base/text.h"

namespace trailgate::postgres {
namespace {

// A length of 0 is that of no text, and -1 has no limit.
constexpr std::string_view kTableMarksSql = R"(
  SELECT c.oid AS id, jsonb_build_object('file', relfilenode, 'columns', jsonb_object_agg(attnum,
    jsonb_build_object('xid', a.xmin::text, 'type', atttypid || '/' || atttypmod,
      'length', CASE WHEN atttypid IN ('text'::regtype, 'varchar'::regtype) THEN atttypmod
                     ELSE 0 END,
      'missing', atthasmissing, 'name', encode(textsend(attname::text), 'hex')))) AS marks
  FROM pg_class c JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
  WHERE c.oid = ANY ($1) AND relkind = 'r' GROUP BY c.oid, relfilenode)";

constexpr std::string_view kEnumMarksSql = R"(
  SELECT enumtypid AS id, jsonb_object_agg(oid, jsonb_build_object('xid', xmin::text,
    'name', encode(textsend(enumlabel::text), 'hex'))) AS marks
  FROM pg_enum GROUP BY 1)";

constexpr std::string_view kEnumStampSql =
    "SELECT concat(sum(xmin::text::bigint)) AS stamp FROM pg_enum";

// Through arrays, domains and composite types too.
constexpr std::string_view kEnumUsersSql = R"(
  WITH RECURSIVE holder(id) AS (
    SELECT $1::oid
    UNION
    SELECT coalesce((SELECT reltype FROM pg_class c
                     WHERE c.tableoid = d.classid AND c.oid = d.objid), d.objid)
    FROM holder JOIN pg_depend d ON d.refclassid = 'pg_type'::regclass AND d.refobjid = holder.id
    WHERE d.classid IN ('pg_type'::regclass, 'pg_class'::regclass))
  SELECT attrelid, attname FROM holder JOIN pg_attribute a ON a.atttypid = holder.id
  WHERE attnum > 0 AND NOT attisdropped ORDER BY attrelid, attnum)";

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
  rows.ThrowIfTransient();
  return rows.Failed() ? std::nullopt : std::optional(!rows.Empty());
}

bool HasRowsFrom(Connection& connection, Oid table, const std::string& xid) {
  return HasRowsWhere(connection, table, "xmin = $1::xid", xid).value_or(true);
}

bool HasRowsBefore(Connection& connection, Oid table, const std::string& xid) {
  return !xid.empty() &&
         HasRowsWhere(connection, table, "age(xmin) > age($1::xid)", xid).value_or(false);
}

// Of a column or a label. Names need not be UTF-8, as JSON's texts must.
std::string NameInMarks(const nlohmann::json& marks) {
  return FromHex(marks.value("name", ""));
}

std::uint32_t XidInMarks(const nlohmann::json& marks) {
  return static_cast<std::uint32_t>(std::stoul(marks.at("xid").get<std::string>()));
}

// Whether another column or label than the one with that id has the name.
bool IsNameOfAnother(const nlohmann::json& all, const std::string& id, const std::string& name) {
  const auto items = all.items();
  return std::ranges::any_of(items, [&](const auto& other) {
    return other.key() != id && NameInMarks(other.value()) == name;
  });
}

// `horizon` is as in RewriteWatch.
std::vector<UnloggedChange> FindRewrites(Connection& connection, Oid table,
                                         const nlohmann::json& before, const nlohmann::json& after,
                                         const std::string& horizon) {
  std::vector<UnloggedChange> retyped;
  std::vector<UnloggedChange> rewritten;
  std::vector<UnloggedChange> doubtful;
  bool has_other_cause = false;
  for (const auto& [number, column] : after.at("columns").items()) {
    const auto earlier = before.at("columns").find(number);
    UnloggedChange change{
        table, {TableSign::Kind::kRewritten, NameInMarks(column)}, XidInMarks(column)};
    if (earlier == before.at("columns").end()) {
      has_other_cause = true;
    } else if (!KeepsItsValues(*earlier, column)) {
      has_other_cause = true;
      change.sign.kind = TableSign::Kind::kRetyped;
      retyped.push_back(change);
    } else if (earlier->at("xid") != column.at("xid")) {
      // Every rewrite alters a column whose default had stood in for its old rows' values.
      (earlier->at("missing").get<bool>() ? doubtful : rewritten).push_back(change);
    }
  }
  if (rewritten.empty() && !doubtful.empty() && !has_other_cause &&
      HasRowsFrom(connection, table, std::to_string(doubtful.back().xid))) {
    rewritten = doubtful;
  } else if (!rewritten.empty()) {
    rewritten.insert(rewritten.end(), doubtful.begin(), doubtful.end());
  }
  retyped.insert(retyped.end(), rewritten.begin(), rewritten.end());
  if (!retyped.empty() && HasRowsBefore(connection, table, horizon)) {
    return {};
  }
  return retyped;
}

// Columns that were swapped, or dropped and added again.
std::optional<UnloggedChange> FindPassedName(Oid table, const nlohmann::json& before,
                                             const nlohmann::json& after) {
  for (const auto& [number, column] : after.items()) {
    if (IsNameOfAnother(before, number, NameInMarks(column))) {
      return UnloggedChange{table, {TableSign::Kind::kReshaped}, XidInMarks(column)};
    }
  }
  return std::nullopt;
}

// Their tables and columns are blank.
std::vector<UnloggedChange> CompareLabels(const nlohmann::json& before,
                                          const nlohmann::json& after) {
  std::vector<UnloggedChange> renames;
  for (const auto& [id, label] : after.items()) {
    const std::string earlier = NameInMarks(before.value(id, label));
    if (earlier != NameInMarks(label)) {
      const TableSign::Kind kind = IsNameOfAnother(after, id, earlier)
                                       ? TableSign::Kind::kLabelReused
                                       : TableSign::Kind::kRelabelled;
      renames.push_back({0, {kind, "", earlier, NameInMarks(label)}, XidInMarks(label)});
    }
  }
  return renames;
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

void RewriteWatch::Restore(const nlohmann::json& state) {
  tables_ = state.value("tables", Marks());
  enums_ = state.value("labels", Marks());
  horizon_ = state.value("horizon", "");
}

void RewriteWatch::Save(nlohmann::json& state) const {
  state["tables"] = tables_;
  state["labels"] = enums_;
  state["horizon"] = horizon_;
}

std::vector<UnloggedChange> RewriteWatch::Look(std::span<const Oid> tables) {
  const Result oldest = connection_.Execute(
      fmt::format("SELECT txid_snapshot_xmin(txid_current_snapshot()) % 4294967296 AS xid, ({})",
                  kEnumStampSql));
  next_horizon_ = oldest.First().Text("xid");
  enum_stamp_ = oldest.First().Text("stamp");
  next_tables_ = MarksIn(connection_.Execute(std::string(kTableMarksSql), {ArrayOf(tables)}));
  next_enums_ = MarksIn(connection_.Execute(std::string(kEnumMarksSql)));
  std::vector<UnloggedChange> changes;
  using Json = nlohmann::json;
  ForEachChangedMark(tables_, next_tables_, [&](Oid table, const Json& before, const Json& after) {
    if (before.at("file") != after.at("file")) {
      std::ranges::move(FindRewrites(connection_, table, before, after, horizon_),
                        std::back_inserter(changes));
    }
    if (const auto change = FindPassedName(table, before.at("columns"), after.at("columns"))) {
      changes.push_back(*change);
    }
  });
  ForEachChangedMark(enums_, next_enums_, [&](Oid type, const Json& before, const Json& after) {
    if (const std::vector<UnloggedChange> renames = CompareLabels(before, after);
        !renames.empty()) {
      AddForEachUser(type, renames, changes);
    }
  });
  return changes;
}

void RewriteWatch::AddForEachUser(Oid type, const std::vector<UnloggedChange>& renames,
                                  std::vector<UnloggedChange>& changes) {
  const Result users = connection_.Execute(std::string(kEnumUsersSql), {std::to_string(type)});
  for (const ResultRow& user : users.Rows()) {
    if (!next_tables_.contains(user.Id("attrelid"))) {
      continue;
    }
    for (UnloggedChange change : renames) {
      change.table = user.Id("attrelid");
      change.sign.column = user.Text("attname");
      changes.push_back(std::move(change));
    }
  }
}

bool RewriteWatch::Settle() {
  horizon_ = next_horizon_;
  const bool has_news = next_tables_ != tables_ || next_enums_ != enums_;
  tables_ = std::move(next_tables_);
  enums_ = std::move(next_enums_);
  return has_news;
}

bool RewriteWatch::HaveEnumsChanged() {
  return connection_.Execute(std::string(kEnumStampSql)).First().Text("stamp") != enum_stamp_;
}

}  // namespace trailgate::postgres
