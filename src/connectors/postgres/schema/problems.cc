#include "connectors/postgres/schema/problems.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/schema/creation.h"
#include "connectors/postgres/schema/finishing.h"
#include "connectors/postgres/target_catalog.h"
#include "connectors/sql/object_names.h"

namespace trailgate::postgres {
namespace {

class Inspector {
 public:
  Inspector(Connection& connection, std::span<const TableMaker::NewTable> tables)
      : connection_(connection), creation_(connection, tables) {
    for (const TableMaker::NewTable& table : tables) {
      sources_.insert(table.like->name);
      targets_.insert(table.name);
    }
  }

  std::vector<Error> Inspect(bool replica_role) {
    for (const Blueprint& table : creation_.Missing()) {
      is_sound_ = true;
      CheckNames(table);
      for (const std::string& schema : creation_.SchemasOf(table)) {
        CheckSchema(schema);
      }
      const bool needs_more = CheckNeeds(table);
      // What an equal or later version has made, this one can make too.
      if (is_sound_ && (needs_more || table.definition->server_version == 0 ||
                        table.definition->server_version / 10000 > connection_.Version() / 10000)) {
        TryOut(table);
      }
      if (!replica_role) {
        CheckCascades(table);
      }
    }
    return std::move(problems_);
  }

 private:
  // Many tables may share one problem, which `subject` tells from others.
  void Add(const std::string& subject, ErrorCode code, std::string cause, std::string remedy) {
    is_sound_ = false;
    if (reported_.insert(subject).second) {
      problems_.emplace_back(code, std::move(cause), std::move(remedy));
    }
  }

  void CheckLength(const std::string& name, const TableName& table) {
    if (name.size() > sql::kLongestName) {
      Add(name, ErrorCode::kNotSupported,
          fmt::format("cannot make {}: PostgreSQL would cut the name {} to {} bytes",
                      ToString(table), name, sql::kLongestName),
          "make the table yourself, and map it with MAP and COLMAP");
    }
  }

  void CheckNames(const Blueprint& table) {
    const bool resumes = creation_.IsTaken(table.UnfinishedName());
    for (const StoredTable& stored : table.definition->stored) {
      const TableName name = table.NameOf(stored.name);
      if (creation_.IsTaken(name) && !resumes) {
        Add(ToString(name), ErrorCode::kInUse,
            fmt::format("cannot make {}: something else on the target is called {}",
                        ToString(table.name), ToString(name)),
            "rename or drop that");
      }
    }
    CheckLength(table.name.schema, table.name);
    CheckLength(table.name.name, table.name);
    for (const StoredTable::Column& column : table.definition->stored.front().columns) {
      CheckLength(column.name, table.name);
    }
  }

  void CheckSchema(const std::string& schema) {
    const bool exists = creation_.HasSchema(schema);
    const auto [allowed, is_new] = may_create_.emplace(schema, false);
    if (is_new) {
      const Result result =
          exists ? connection_.Execute(
                       "SELECT has_schema_privilege($1, 'CREATE') "
                       "AND has_schema_privilege($1, 'USAGE') AS may",
                       {schema})
                 : connection_.Execute(
                       "SELECT has_database_privilege(current_database(), 'CREATE') AS may");
      allowed->second = result.First().Flag("may");
    }
    if (allowed->second) {
      return;
    }
    const std::string role = Identifier(connection_.User());
    Add("schema " + schema, ErrorCode::kPermissionDenied,
        fmt::format("role {} may not create {}schema {} on the target", connection_.User(),
                    exists ? "tables in " : "", schema),
        exists ? fmt::format("GRANT USAGE, CREATE ON SCHEMA {} TO {}", Identifier(schema), role)
               : fmt::format("GRANT CREATE ON DATABASE {} TO {}",
                             Identifier(connection_.Database()), role));
  }

  // Returns whether it is the first to need something that has yet to be made.
  bool CheckNeeds(const Blueprint& table) {
    TargetObjects& objects = creation_.Objects();
    bool needs_more = false;
    for (const auto& object : table.definition->AllNeeds()) {
      if (object->IsSequence()) {
        continue;
      }
      const std::string subject = fmt::format("{} {}", object->kind, object->identity);
      const bool is_first = seen_.insert(subject).second;
      if (objects.Has(*object)) {
        if (const auto other = is_first ? objects.Difference(*object) : std::nullopt) {
          Add(subject, ErrorCode::kInUse,
              fmt::format("{} needs the {}, and the target's differs: {}", ToString(table.name),
                          subject, *other),
              "alter or drop the target's; the source's is " + objects.CreateSql(*object));
        }
      } else if (object->CanBeMade()) {
        needs_more = needs_more || is_first;
      } else if (object->is_row_type && targets_.contains(object->name)) {
        // It will exist by then, but a trial would lack it.
        is_sound_ = false;
      } else {
        Add(subject, ErrorCode::kNotFound,
            fmt::format("{} cannot be made without the {}, which the target lacks",
                        ToString(table.name), subject),
            "create that on the target first; pg_dump --schema-only shows its definition");
      }
    }
    return needs_more;
  }

  // Only the server knows which extensions, locales and syntax it has.
  void TryOut(const Blueprint& table) {
    std::string sql = creation_.TrialSql(table);
    for (const StoredTable::Index& index : table.definition->stored.front().indexes) {
      const std::string name = sql::SpareName(index.clause.name, table.name.name);
      if (creation_.Objects().Lacking(index.clause) == nullptr) {
        sql += IndexSql(index, table.name, name);
      }
    }
    const Result result = connection_.Try("BEGIN;" + sql);
    result.ThrowIfTransient();
    connection_.Execute("ROLLBACK");
    // An extension may bring the table with it.
    if (result.Failed() && result.SqlState() != "42P07") {
      Add(result.Message(), result.ToError().Code(),
          fmt::format("cannot make {}: {}", ToString(table.name), result.Message()),
          fmt::format("{}{}make the table, or what it needs, on the target yourself", result.Hint(),
                      result.Hint().empty() ? "" : " Or "));
    }
  }

  void CheckCascades(const Blueprint& table) {
    const auto will_cascade = [&](const StoredTable::ForeignKey& key) {
      return key.cascades && (sources_.contains(key.parent_root) || creation_.IsTaken(key.parent) ||
                              creation_.IsTaken({table.name.schema, key.parent.name}));
    };
    for (const StoredTable& stored : table.definition->stored) {
      if (std::ranges::any_of(stored.foreign_keys, will_cascade)) {
        Add("cascades", ErrorCode::kPermissionDenied,
            fmt::format("{} has a foreign key whose cascade would repeat the source's work, and "
                        "role {} may not turn it off",
                        ToString(table.name), connection_.User()),
            ReplicaRoleGrant(connection_));
      }
    }
  }

  Connection& connection_;
  Creation creation_;
  std::set<TableName> sources_;
  std::set<TableName> targets_;
  std::map<std::string, bool> may_create_;
  std::set<std::string> seen_;
  std::set<std::string> reported_;
  std::vector<Error> problems_;
  // Nothing has been found so far that would fail a trial of the table at hand.
  bool is_sound_ = true;
};

}  // namespace

std::vector<Error> FindCreationProblems(Connection& connection,
                                        std::span<const TableMaker::NewTable> tables,
                                        bool replica_role) {
  return Inspector(connection, tables).Inspect(replica_role);
}

}  // namespace trailgate::postgres
