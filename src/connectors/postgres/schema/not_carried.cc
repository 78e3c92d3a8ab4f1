#include "connectors/postgres/schema/not_carried.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/target_objects.h"
#include "connectors/postgres/user_log.h"
#include "connectors/sql/unportable.h"

namespace trailgate::postgres {
namespace {

struct UncarriedKind {
  std::string_view name;
  // Gives `catalog` and `id`. `tables` and `schemas` hold the OIDs of what is copied.
  std::string_view query;
  // How pg_restore lists such things. Empty where some are carried, so that OIDs must pick the
  // rest.
  std::string_view entries;
};

// In an order that they can be restored in.
constexpr auto kUncarriedKinds = std::to_array<UncarriedKind>({
    {"other extensions",
     "SELECT tableoid, oid FROM pg_extension WHERE extnamespace IN (TABLE schemas)", ""},
    {"other types",
     "SELECT tableoid, oid FROM pg_type t WHERE typnamespace IN (TABLE schemas) AND (typtype IN "
     "('e', 'd', 'r') OR typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c'))",
     ""},
    {"other sequences",
     "SELECT tableoid, oid FROM pg_class c WHERE relkind = 'S' AND relnamespace IN (TABLE schemas) "
     "AND oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass "
     "AND deptype = 'a')",
     ""},
    {"functions", "SELECT tableoid, oid FROM pg_proc WHERE pronamespace IN (TABLE schemas)",
     "FUNCTION|PROCEDURE|AGGREGATE"},
    {"foreign tables",
     "SELECT tableoid, oid FROM pg_class WHERE relkind = 'f' AND relnamespace IN (TABLE schemas)",
     "FOREIGN DATA WRAPPER|SERVER|FOREIGN TABLE"},
    {"views",
     "SELECT tableoid, oid FROM pg_class WHERE relkind IN ('v', 'm') "
     "AND relnamespace IN (TABLE schemas)",
     "VIEW|MATERIALIZED VIEW"},
    {"triggers",
     "SELECT tableoid, oid FROM pg_trigger WHERE tgrelid IN (TABLE tables) AND NOT tgisinternal "
     "AND tgfoid NOT IN (TABLE own_functions)",
     "TRIGGER"},
    {"rules", "SELECT tableoid, oid FROM pg_rewrite WHERE ev_class IN (TABLE tables)", "RULE"},
    {"policies", "SELECT tableoid, oid FROM pg_policy WHERE polrelid IN (TABLE tables)",
     "POLICY|ROW SECURITY"},
    {"extended statistics",
     "SELECT tableoid, oid FROM pg_statistic_ext WHERE stxrelid IN (TABLE tables)", "STATISTICS"},
    {"comments",
     "SELECT classoid, objoid FROM pg_description WHERE classoid = 'pg_class'::regclass "
     "AND objoid IN (TABLE tables)",
     "COMMENT"},
    {"grants",
     "SELECT c.tableoid, oid FROM pg_class c, aclexplode(relacl) a WHERE oid IN (TABLE tables) "
     "AND a.grantee <> relowner",
     "ACL|DEFAULT ACL"},
});

// What belongs to an extension or a type comes with it.
constexpr std::string_view kUncarriedNamesSql = R"(
  WITH tables AS (SELECT unnest($1::oid[])),
    schemas AS (SELECT DISTINCT relnamespace FROM pg_class WHERE oid IN (TABLE tables)),
    own_functions AS ({})
  SELECT DISTINCT (pg_identify_object(catalog, id, 0)).identity, id FROM ({}) found(catalog, id)
  WHERE NOT EXISTS (SELECT FROM pg_depend WHERE classid = catalog AND objid = id AND objsubid = 0
                    AND deptype IN ('e', 'i'))
  ORDER BY 1)";

constexpr std::string_view kRestoreCommand =
    "pg_dump {0} -Fc -s -N trailgate -N trailgate_admin --no-publications -f schema.dump && "
    "pg_restore -l schema.dump | grep -E '^[0-9]+; [0-9 ]+ ({2}) ' | pg_restore {1} -O -L "
    "/dev/stdin schema.dump";

std::string ShellWord(const std::string& text) {
  return '\'' + absl::StrReplaceAll(text, {{"'", R"('\'')"}}) + '\'';
}

std::string LoginWords(const Connection& connection, const DatabaseAddress& address) {
  const bool has_host = Describe(address).find(":///") == std::string::npos;
  // The options of a URL are left out, as one may be a password; but they may also hold the host.
  return fmt::format("{}-U {} -d {}",
                     has_host ? ""
                              : fmt::format("-h {} -p {} ", ShellWord(PQhost(connection.Raw())),
                                            ShellWord(PQport(connection.Raw()))),
                     ShellWord(connection.User()),
                     ShellWord(has_host ? Describe(address) : connection.Database()));
}

std::string IdsOfTrees(Connection& connection,
                       std::span<const std::shared_ptr<const PostgresDefinition>> tables) {
  std::vector<TableName> names;
  names.reserve(tables.size());
  for (const auto& table : tables) {
    names.push_back(table->name);
  }
  const Result trees = QueryTrees(connection, names);
  std::vector<Oid> ids;
  for (const ResultRow& row : trees.Rows()) {
    ids.push_back(row.Id("table_id"));
  }
  return ArrayOf(ids);
}

NotCarried FindOmitted(Connection& target,
                       std::span<const std::shared_ptr<const PostgresDefinition>> tables) {
  TargetObjects objects(target);
  std::set<std::string> names;
  const auto note = [&](const Clause& clause, const std::string& owner) {
    if (const Prerequisite* const lacking = objects.Lacking(clause)) {
      names.insert(fmt::format("{} of {} (needs {})",
                               clause.name.empty() ? "a default" : clause.name, owner,
                               lacking->identity));
    }
  };
  for (const auto& table : tables) {
    for (const Clause* const clause : PostgresDefinition::ClausesOf(table->stored.front())) {
      note(*clause, ToString(table->name));
    }
    for (const auto& domain : table->AllNeeds()) {
      for (const Clause& clause : domain->clauses) {
        note(clause, domain->identity);
      }
    }
  }
  return {.kind = "defaults, checks and indexes that call what the target lacks",
          .names = {names.begin(), names.end()},
          .remedy =
              "carry the functions over before the tables are made; or afterwards, run the "
              "statements that the load prints"};
}

}  // namespace

std::vector<NotCarried> FindNotCarried(
    Connection& connection, const DatabaseAddress& source,
    std::span<const std::shared_ptr<const PostgresDefinition>> tables,
    const DatabaseAddress& target) {
  std::optional<Connection> peer;
  if (target.url.starts_with("postgres")) {
    peer.emplace(target, Connection::Purpose::kReading);
  }
  const auto remedy = [&](std::string_view format, std::string_view entries) {
    return !peer ? "make them in the target's own terms"
                 : fmt::format(fmt::runtime(format), LoginWords(connection, source),
                               LoginWords(*peer, target), entries);
  };
  std::set<std::string> carried;
  for (const auto& table : tables) {
    for (const auto& object : table->AllNeeds()) {
      carried.insert(object->CanBeMade() ? object->identity : "");
    }
  }

  std::vector<NotCarried> found;
  const std::string ids = IdsOfTrees(connection, tables);
  for (const UncarriedKind& kind : kUncarriedKinds) {
    NotCarried& list = found.emplace_back(std::string(kind.name));
    std::vector<Oid> found_ids;
    const Result result =
        connection.Execute(fmt::format(kUncarriedNamesSql, UserFunctionsSql(), kind.query), {ids});
    for (const ResultRow& row : result.Rows()) {
      if (!carried.contains(row.Text("identity"))) {
        list.names.push_back(row.Text("identity"));
        found_ids.push_back(row.Id("id"));
      }
    }
    list.remedy =
        remedy(kRestoreCommand, kind.entries.empty() ? fmt::format("{}", fmt::join(found_ids, "|"))
                                                     : std::string(kind.entries));
  }
  const std::int64_t large_objects =
      connection.Execute("SELECT count(*) FROM pg_largeobject_metadata").First().Integer("count");
  if (large_objects > 0) {
    found.push_back({.kind = "large objects",
                     .names = {fmt::format("{} in all", large_objects)},
                     .remedy = remedy("pg_dump {0} -b -N '*' -O | psql {1}", "")});
  }
  found.push_back(peer ? FindOmitted(*peer, tables)
                       : sql::ListUnportable({tables.begin(), tables.end()}));
  std::erase_if(found, [](const NotCarried& list) { return list.names.empty(); });
  return found;
}

}  // namespace trailgate::postgres
