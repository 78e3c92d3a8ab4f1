#include <fmt/format.h>

#include <map>
#include <set>

#include "connectors/postgres/event_trigger.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/publisher.h"
#include "connectors/postgres/source_problems.h"

namespace trailgate::postgres {
namespace {

constexpr std::string_view kTableRightsSql = R"(
  SELECT c.oid AS id, pg_get_userbyid(c.relowner) AS owner,
    pg_has_role(c.relowner, 'USAGE') AS owns,
    has_schema_privilege(c.relnamespace, 'USAGE') AS may_use_schema,
    NOT EXISTS (SELECT FROM pg_attribute a
                WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
                  AND NOT has_column_privilege(c.oid, a.attnum, 'SELECT')) AS may_read,
    row_security_active(c.oid) AS row_security,
    (SELECT min(f.oid::regclass::text) FROM pg_inherits h JOIN pg_class f ON f.oid = h.inhrelid
     WHERE h.inhparent = c.oid AND f.relkind = 'f' AND f.relispartition) AS foreign_partition
  FROM pg_class c WHERE c.oid = ANY ($1::oid[]))";

constexpr std::string_view kSetupRightsSql = R"(
  SELECT has_database_privilege(current_database(), 'CREATE') AS may_create,
    (SELECT count(*) FROM pg_publication WHERE pubname IN ($1, $2)) = 2 AS has_publications,
    EXISTS (SELECT FROM pg_namespace WHERE nspname = $3) AS has_schema,
    (SELECT pg_get_userbyid(pubowner) FROM pg_publication
     WHERE pubname = $1 AND NOT pg_has_role(pubowner, 'USAGE')) AS publication_owner,
    (SELECT pg_get_userbyid(n.nspowner) FROM pg_namespace n
     LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'capture_start'
     WHERE n.nspname = $3 AND NOT coalesce(has_table_privilege(c.oid, 'INSERT'),
                                           has_schema_privilege(n.oid, 'CREATE'))) AS schema_owner)";

// "table a.b", or "tables a.b, a.c, a.d and 12 more".
std::string SomeTables(const std::set<TableName>& tables) {
  constexpr std::size_t kShown = 3;
  std::vector<std::string> names;
  for (const TableName& table : tables) {
    if (names.size() < kShown) {
      names.push_back(ToString(table));
    }
  }
  return fmt::format(
      "table{} {}{}", tables.size() == 1 ? "" : "s", fmt::join(names, ", "),
      tables.size() > kShown ? fmt::format(" and {} more", tables.size() - kShown) : "");
}

// Gathers what the tables lack, so that a thousand of them make one problem of each kind.
class TableSurvey {
 public:
  TableSurvey(Connection& connection, const TableSelection& selection)
      : connection_(connection),
        selection_(selection),
        directory_(connection),
        publisher_(connection, directory_, {}),
        role_(Identifier(connection.User())) {}

  std::vector<Error> Run() {
    for (const TableSelection::Entry& entry : selection_.entries) {
      if (!HasWildcard(entry.pattern) && !directory_.Has(entry.pattern)) {
        problems_.push_back(directory_.NoSuchTable(entry.pattern));
      }
    }
    const Result rights = connection_.Execute(std::string(kTableRightsSql),
                                              {ArrayOf(directory_.Selected(selection_))});
    for (const ResultRow& row : rights.Rows()) {
      const SourceTable& table = directory_.Tables().at(row.Id("id"));
      NoteLogging(table, row);
      NoteReading(table, row);
    }
    CheckSetupRights();
    ReportMissingRights();
    return problems_;
  }

 private:
  void NoteLogging(const SourceTable& table, const ResultRow& rights) {
    const TableName& name = table.listed.name;
    if (!rights.Text("foreign_partition").empty()) {
      problems_.emplace_back(ErrorCode::kNotSupported,
                             fmt::format("partition {} is a foreign table, which has no log here",
                                         rights.Text("foreign_partition")),
                             fmt::format("detach it, or leave out table {}", ToString(name)));
    }
    try {
      const Publisher::Work work = publisher_.WorkFor(
          table, publisher_.NeedsWholeRows(table, *directory_.Place(table, selection_).entry));
      publishes_ = publishes_ || work.add;
      if ((work.add || work.set_whole_rows) && !rights.Flag("owns")) {
        not_owned_[rights.Text("owner")].insert(name);
      }
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kNotSupported && error.Code() != ErrorCode::kNotFound) {
        throw;
      }
      problems_.push_back(error);
    }
  }

  void NoteReading(const SourceTable& table, const ResultRow& rights) {
    const TableName& name = table.listed.name;
    if (!rights.Flag("may_use_schema")) {
      closed_schemas_.insert(name.schema);
    }
    // Partitions are read through their table.
    if (directory_.Place(table, selection_).root != &table) {
      return;
    }
    if (!rights.Flag("may_read")) {
      unreadable_[name.schema].insert(name);
    }
    if (rights.Flag("row_security")) {
      secured_.insert(name);
    }
  }

  void CheckSetupRights() {
    if (connection_.IsSuperuser()) {
      try {
        CheckAdminSchemaOwner(connection_);
      } catch (const Error& error) {
        if (error.Code() != ErrorCode::kInUse) {
          throw;
        }
        problems_.push_back(error);
      }
      return;
    }
    const Result result = connection_.Execute(
        std::string(kSetupRightsSql),
        {std::string(kPublication), std::string(kInsertPublication), std::string(kSchema)});
    const ResultRow row = result.First();
    const bool creates = !row.Flag("has_publications") || (publishes_ && !row.Flag("has_schema"));
    if (creates && !row.Flag("may_create")) {
      Deny("may not create Trailgate's publications and schema",
           fmt::format("GRANT CREATE ON DATABASE {} TO {}", Identifier(connection_.Database()),
                       role_));
    }
    for (const std::string& owner :
         std::set{row.Text("publication_owner"), row.Text("schema_owner")}) {
      if (publishes_ && !owner.empty()) {
        Deny(fmt::format("may not add tables to the capture that {} has set up", owner),
             fmt::format("run ADD TRANDATA for them as {}{}", owner, OrJoin(owner)));
      }
    }
  }

  void ReportMissingRights() {
    for (const auto& [owner, tables] : not_owned_) {
      Deny(fmt::format("does not own {}, and so may not publish {}", SomeTables(tables),
                       tables.size() == 1 ? "it" : "them"),
           "have a superuser run ADD TRANDATA once" + OrJoin(owner));
    }
    for (const std::string& schema : closed_schemas_) {
      Deny(fmt::format("may not use schema {}", schema),
           fmt::format("GRANT USAGE ON SCHEMA {} TO {}", Identifier(schema), role_));
    }
    for (const auto& [schema, tables] : unreadable_) {
      const std::string objects = tables.size() == 1 ? Identifier(*tables.begin())
                                                     : "ALL TABLES IN SCHEMA " + Identifier(schema);
      Deny("may not read " + SomeTables(tables),
           fmt::format("GRANT SELECT ON {} TO {}", objects, role_));
    }
    if (!secured_.empty()) {
      Deny(fmt::format("is under the row security of {}", SomeTables(secured_)),
           fmt::format("ALTER ROLE {} BYPASSRLS", role_));
    }
  }

  // A member of a superuser can become it, which is too much to advise.
  std::string OrJoin(const std::string& owner) {
    const Result role =
        connection_.Execute("SELECT rolsuper FROM pg_roles WHERE rolname = $1", {owner});
    return role.First().Flag("rolsuper")
               ? ""
               : fmt::format("; or GRANT {} TO {}", Identifier(owner), role_);
  }

  void Deny(const std::string& what, std::string remedy) {
    problems_.emplace_back(ErrorCode::kPermissionDenied,
                           fmt::format("role {} {}", connection_.User(), what), std::move(remedy));
  }

  Connection& connection_;
  const TableSelection& selection_;
  TableDirectory directory_;
  Publisher publisher_;
  std::string role_;
  std::vector<Error> problems_;
  bool publishes_ = false;
  // By owner, and by schema.
  std::map<std::string, std::set<TableName>> not_owned_;
  std::map<std::string, std::set<TableName>> unreadable_;
  std::set<std::string> closed_schemas_;
  std::set<TableName> secured_;
};

}  // namespace

std::vector<Error> FindTableProblems(Connection& connection, const TableSelection& selection) {
  return TableSurvey(connection, selection).Run();
}

}  // namespace trailgate::postgres
