#include "connectors/mysql/ddl/scene.h"

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/ddl/keys.h"
#include "connectors/sql/dialect.h"

namespace trailgate::mysql::ddl {

TableName Scene::Stored(const TableName& written, std::string_view home) const {
  return {server.Stored(written.schema.empty() ? std::string(home) : written.schema),
          server.Stored(written.name)};
}

TableName Scene::TakeTable() {
  const TableName written = ReadWrittenName(in);
  if (written.name.empty()) {
    in.Fail();
  }
  return Stored(written, query.database);
}

bool Scene::IsOrdinary(const TableName& table) const {
  if (IsServersOwn(table.schema) || IsTemporary(table)) {
    return false;
  }
  const OutlineTable* const known = outline.Find(table);
  return known != nullptr ? known->holds_data : !SeemsOwn(table);
}

bool Scene::SeemsOwn(const TableName& table) const {
  return outline.FindDatabase(table.schema) == nullptr && table.name.starts_with("trailgate_");
}

// Only a session that does not log rows logs what it does to these.
bool Scene::IsTemporary(const TableName& table) const {
  return query.is_session_bound && (IsHidden(table) || outline.SurelyLacks(table));
}

bool Scene::IsHidden(const TableName& table) const {
  const OutlineTable* const known = outline.Find(table);
  return known != nullptr && known->hidden_from.contains(query.thread);
}

std::string Scene::DefaultCollation(const std::string& database) {
  const OutlineDatabase* const known = outline.FindDatabase(database);
  std::string collation =
      known != nullptr ? known->collation : server.CollationOfDatabase(database);
  if (collation.empty()) {
    in.Refuse("the default collation that its database had then is not known");
  }
  return collation;
}

Ddl Scene::Describe(std::string operation, const TableName& table) const {
  return {.operation = std::move(operation),
          .object_type = "TABLE",
          .statement = in.Shown(),
          .quoting = Ddl::Quoting::kBackticks,
          .table = server.Listed(table),
          .dialect = Dialect::kMysql};
}

}  // namespace trailgate::mysql::ddl
