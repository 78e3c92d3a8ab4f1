#include "connectors/sqlite/capture/installer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/stop.h"
#include "connectors/sqlite/capture/trigger_sql.h"
#include "connectors/sqlite/path_store.h"
#include "model/journey.h"

namespace trailgate::sqlite {
namespace {

// The application cannot write while a table is copied into the log.
constexpr std::int64_t kMostRowsResentUnasked = 100'000;

std::string ShownName(const Finding& found) {
  return ToString(ListedSourceTable(found.table.name).name);
}

bool HasMoreRowsThan(const Database& database, const SourceTable& table, std::int64_t rows) {
  return database.CountRows(
             fmt::format("SELECT 1 FROM {} LIMIT 1 OFFSET {}", QuotedName(table.name), rows)) != 0;
}

// Each Replicat leaves a note when it first connects.
bool HasReplicats(const Database& database) {
  for (Statement table(database,
                       "SELECT name FROM sqlite_schema WHERE type = 'table' "
                       "AND sql LIKE '%note_owner%'");
       table.Next();) {
    if (const std::string name = table.Text(0);
        IsPathTable(database, name) && database.HasRows(name)) {
      return true;
    }
  }
  return false;
}

std::size_t MostColumns(const std::vector<Finding>& findings) {
  std::size_t most = 1;
  for (const Finding& found : findings) {
    most = std::max(most, found.table.columns.size());
  }
  return most;
}

}  // namespace

std::int64_t Installer::Review(const TableSelection& tables) {
  {
    const Transaction looking(database_, Transaction::Mode::kRead);
    ReportProblems(tables);
    const std::vector<Finding> findings = Survey(database_, tables);
    if (std::ranges::none_of(findings, [&](const Finding& found) { return NeedsWork(found); })) {
      ReportGaps(findings);
      return database_.SchemaVersion();
    }
  }
  return MendAll(tables);
}

void Installer::RenewKnown(const TableSelection& tables) const {
  using enum Finding::Kind;
  for (Finding& found : Survey(database_, tables)) {
    if (found.kind != kSound && found.kind != kNew && found.kind != kGone &&
        found.kind != kDisabled) {
      changes_.MakeRoomFor(found.table.columns.size());
      Renew(found);
    }
  }
}

bool Installer::RenewOutdated() const {
  const TableSelection all{.entries = {{.pattern = {{"*"}, {"*"}}}}};
  std::vector<Finding> findings = Survey(database_, all);
  std::erase_if(findings,
                [](const Finding& found) { return found.kind != Finding::Kind::kOutdated; });
  for (Finding& found : findings) {
    changes_.MakeRoomFor(found.table.columns.size());
    Renew(found);
  }
  return !findings.empty();
}

// In several transactions if there are many tables, so that the application can write in between.
std::int64_t Installer::MendAll(const TableSelection& tables) {
  std::vector<Finding> findings;
  std::size_t next = 0;
  std::int64_t version = -1;
  do {
    if (next > 0) {
      Sleep(kRestBetweenWrites);
    }
    Transaction mending(database_, Transaction::Mode::kWrite);
    if (database_.SchemaVersion() != version) {
      findings = Survey(database_, tables);
      next = 0;
      changes_.MakeRoomFor(MostColumns(findings));
    }
    for (const Deadline turn(kLongestWrite); next < findings.size() && !turn.Passed(); ++next) {
      if (NeedsWork(findings[next])) {
        Mend(findings[next]);
      }
    }
    version = database_.SchemaVersion();
    mending.Commit();
  } while (next < findings.size());
  ReportGaps(findings);
  return version;
}

// While an Extract runs, a table that is missing may be in the middle of a rebuild.
void Installer::ReportProblems(const TableSelection& tables) const {
  for (const auto& [error, is_optional] : FindCaptureProblems(database_, tables)) {
    if (!is_optional &&
        (caller_ != Caller::kRunningExtract || error.Code() != ErrorCode::kNotFound)) {
      throw Error(error);
    }
    log_.Warning(error.Cause() + "; " + error.Remedy());
  }
}

void Installer::ReportGaps(const std::vector<Finding>& findings) const {
  for (const Finding& found : findings) {
    if (found.shape.state == Shape::State::kDisabled) {
      log_.Warning(fmt::format(
          "Table {0} is not being captured since DELETE TRANDATA. Run ADD TRANDATA {0}.",
          ShownName(found)));
    } else if (found.shape.lacks_rows && found.kind != Finding::Kind::kGone) {
      log_.Warning(fmt::format(
          "Table {0} had rows when its capture began, at CSN {1}. Copy those to the target, then "
          "run ADD TRANDATA {0}.",
          ShownName(found), found.shape.complete_after));
    }
  }
}

bool Installer::NeedsWork(const Finding& found) const {
  if (found.kind == Finding::Kind::kSound) {
    return found.shape.lacks_rows && caller_ == Caller::kOperator;
  }
  return found.kind != Finding::Kind::kDisabled || caller_ != Caller::kRunningExtract;
}

void Installer::Mend(Finding& found) const {
  found.shape.lacks_rows = found.shape.lacks_rows && caller_ != Caller::kOperator;
  if (found.kind == Finding::Kind::kSound) {
    SaveShape(database_, found.shape);
  } else if (found.kind == Finding::Kind::kGone) {
    RetireShape(database_, found.shape, Shape::State::kEnded);
    log_.Warning(fmt::format("Table {} has been dropped or renamed.", ShownName(found)));
  } else if (found.kind == Finding::Kind::kNew) {
    Begin(found);
  } else {
    Renew(found);
  }
}

void Installer::Begin(Finding& found) const {
  changes_.AddMark();
  found.shape.complete_after = changes_.End().id;
  found.shape.lacks_rows = !IsAsked() && HasMoreRowsThan(database_, found.table, 0);
  Install(found);
}

void Installer::Renew(Finding& found) const {
  using enum Finding::Kind;
  Shape earlier = found.shape;
  const std::optional<std::int64_t> acknowledged = changes_.AcknowledgedByAll();
  if (!acknowledged) {
    RetireShape(database_, earlier, Shape::State::kEnded);
    Begin(found);
    return;
  }
  const std::int64_t since = sound_until_.value_or(*acknowledged);
  const bool was_written =
      database_.CountRows("SELECT 1 FROM trailgate_change WHERE id > ?1 AND shape = ?2 LIMIT 1",
                          {since, earlier.id}) != 0;
  if (was_written && (found.kind == kUnsafe || found.kind == kRemade)) {
    earlier.void_after = since;
  }
  RetireShape(database_, earlier, Shape::State::kEnded);
  Install(found);
  if (found.kind != kOutdated && found.kind != kUnsafe) {
    Resend(found, "has been rebuilt, or has been without its triggers");
  } else if (was_written && found.kind == kUnsafe) {
    Resend(found, "has gained a trigger or a key that its own triggers did not allow for");
  } else if (was_written) {
    SendAddedColumns(found, earlier, since);
  }
}

void Installer::Install(Finding& found) const {
  Shape& shape = found.shape;
  shape.id = database_.QueryInteger("SELECT max(id) FROM trailgate_shape") + 1;
  shape.name = found.table.name;
  shape.state = Shape::State::kActive;
  shape.void_after = Shape::kNeverVoid;
  shape.columns = found.table.columns;
  SaveShape(database_, shape);
  for (const std::string& statement :
       TriggersFor(found.table, shape.id, found.returns).statements) {
    database_.Execute(statement);
  }
}

void Installer::Resend(const Finding& found, std::string_view reason) const {
  if (!IsAsked() && HasMoreRowsThan(database_, found.table, kMostRowsResentUnasked)) {
    throw Error(ErrorCode::kGap,
                fmt::format("table {} {}, so changes may be missing", ShownName(found), reason),
                fmt::format("run ADD TRANDATA {}, which sends all its rows again and holds up the "
                            "application's writes meanwhile; then start this Extract",
                            ShownName(found)));
  }
  // Under a Replicat's own mark, the rows are its doing.
  const bool is_mixed = caller_ != Caller::kReplicat && HasReplicats(database_);
  if (is_mixed) {
    changes_.AddMark(ToText({.is_resent = true}));
  }
  const std::int64_t shape = found.shape.id;
  database_.Execute(fmt::format("{} VALUES ({}, {}, {}, NULL)", InsertEntrySql(1), shape,
                                static_cast<int>(Entry::kTruncate), kNowSql));
  database_.Execute(
      fmt::format("{} SELECT {}, {}, {}, {} FROM {}", InsertEntrySql(found.table.columns.size()),
                  shape, static_cast<int>(Entry::kInsert), kNowSql,
                  fmt::join(ColumnsSql(found.table, ""), ", "), QuotedName(found.table.name)));
  if (is_mixed) {
    changes_.AddMark();
  }
  log_.Warning(fmt::format("Table {} {}. It is sent again, as a TRUNCATE and all its rows.",
                           ShownName(found), reason));
}

// A target that has been given the same columns holds their defaults, so an update from those to
// the present values makes up for entries that lacked them.
void Installer::SendAddedColumns(const Finding& found, const Shape& earlier,
                                 std::int64_t since) const {
  const SourceTable& table = found.table;
  std::vector<std::string> values = ColumnsSql(table, "trailgate_row.");
  std::vector<std::string> key;
  std::vector<std::string> logged_key;
  for (const std::size_t column : table.primary_key) {
    key.push_back(values[column]);
    logged_key.push_back(fmt::format("v{}", column + 1));
  }
  std::vector<std::string> differences;
  for (std::size_t column = earlier.columns.size(); column < values.size(); ++column) {
    const SourceTable::ColumnRules& rules = table.rules[column];
    const std::string initial = rules.default_sql.empty() ? "NULL" : rules.default_sql;
    if (!rules.generated) {
      differences.push_back(fmt::format("{} IS NOT ({}) COLLATE BINARY", values[column], initial));
      values[column] = fmt::format("iif(image.kind = {}, {}, {})",
                                   static_cast<int>(Entry::kOldImage), initial, values[column]);
    }
  }
  if (differences.empty()) {
    return;
  }
  std::string condition = JoinConditions(differences, " OR ");
  if (!key.empty()) {
    condition += fmt::format(
        " AND ({}) IN (SELECT {} FROM trailgate_change WHERE id > {} AND "
        "shape = {})",
        fmt::join(key, ", "), fmt::join(logged_key, ", "), since, earlier.id);
  }
  database_.Execute(
      fmt::format("{} SELECT {}, image.kind, {}, {} FROM {} AS trailgate_row "
                  "CROSS JOIN (SELECT {} AS kind UNION ALL SELECT {} LIMIT 2) AS image WHERE {}",
                  InsertEntrySql(values.size()), found.shape.id, kNowSql, fmt::join(values, ", "),
                  QuotedName(table.name), static_cast<int>(Entry::kOldImage),
                  static_cast<int>(Entry::kNewImage), condition));
}

}  // namespace trailgate::sqlite
