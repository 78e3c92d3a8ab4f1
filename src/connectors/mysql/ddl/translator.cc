#include "connectors/mysql/ddl/translator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/ddl/alter_clauses.h"
#include "connectors/mysql/ddl/native.h"
#include "connectors/mysql/ddl/present_reader.h"
#include "connectors/mysql/grants.h"
#include "connectors/mysql/schema/create_sql.h"
#include "connectors/sql/link_moves.h"
#include "connectors/sql/refusals.h"

namespace trailgate::mysql {
namespace {

// Then the table may look the same after the change as before it.
bool ReusesAColumnName(const Ddl& ddl, const sql::PresentTable& table) {
  return std::ranges::any_of(ddl.changes, [&](const SchemaChange& change) {
    return change.kind == SchemaChange::Kind::kRenameColumn && change.name != change.new_name &&
           FindName({change.new_name, true}, NamesOf(table.columns)).has_value();
  });
}

bool MayMeetInboundLinks(const Ddl& ddl) {
  using enum SchemaChange::Kind;
  return std::ranges::any_of(std::array{kDropTable, kDropColumn, kRetypeColumn, kDropPrimaryKey,
                                        kDropIndex, kDropConstraint},
                             [&](SchemaChange::Kind kind) { return ddl.Has(kind); });
}

}  // namespace

std::optional<sql::PresentTable> MySqlTranslator::Read(const TableName& table) {
  std::optional<sql::PresentTable> present = ReadPresentTable(connection_, table);
  if (!present || IsNative()) {
    return present;
  }
  for (Link& link : present->links) {
    for (const SchemaChange& change : Given().ddl.changes) {
      if (link.name == SpareLinkName(link, change.name)) {
        link.known_as = change.name;
      }
    }
  }
  if (MayMeetInboundLinks(Given().ddl)) {
    AddInboundLinks(connection_, *present);
  }
  return present;
}

bool MySqlTranslator::HasRow(const std::string& condition) {
  const std::string sql =
      fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 1", Identifier(Name()), condition);
  return !connection_.Execute(sql).Empty();
}

bool MySqlTranslator::CanBeNamed(const std::string& name) const {
  return IsStorableName(name);
}

void MySqlTranslator::ChooseTypes(const sql::PresentTable& table, sql::Alteration& change) {
  ChooseColumnTypes(table, change, connection_.IsMariaDb());
}

std::string MySqlTranslator::LossSql(const sql::Alteration& change, std::size_t column) const {
  const std::string name = Identifier(change.columns[column].was->name);
  const LogicalType type = change.after.columns[column].type.logical;
  const std::optional<std::int32_t> scale = sql::NarrowedScale(change, column);
  if (!scale) {
    return "";
  }
  const bool is_number = type == LogicalType::kInteger || type == LogicalType::kDecimal;
  return is_number ? fmt::format("{0} <> ROUND({0}, {1})", name, *scale)
                   : fmt::format("MICROSECOND({}) % POW(10, {}) <> 0", name, 6 - *scale);
}

void MySqlTranslator::Create(const sql::Alteration& change) {
  MakeDatabase(Name().schema);
  Add(PortableCreateSql({std::make_shared<TableDefinition>(change.after), Name()},
                        connection_.IsMariaDb(), true));
  AddLinks(change);
}

void MySqlTranslator::CreateLike(const sql::PresentTable& model) {
  MakeDatabase(Name().schema);
  Add(fmt::format("CREATE TABLE {} LIKE {}", Identifier(Name()), Identifier(model.name)));
}

void MySqlTranslator::Drop(const sql::PresentTable& table) {
  // A MySQL source keeps such keys too, for the next table of that name.
  for (const Link& link : table.links) {
    if (link.table != table.name && Given().ddl.dialect != Dialect::kMysql) {
      DropLink(link);
    }
  }
  Add("DROP TABLE " + Identifier(table.name));
}

void MySqlTranslator::Alter(const sql::PresentTable& table, const sql::Alteration& change) {
  const AlterClauses clauses = ClausesFor(change, Name(), connection_.IsMariaDb());
  const sql::LinkMoves moves = sql::MoveLinks(table, change, Dialect::kMysql, false);
  const TableName& name = change.new_name ? *change.new_name : Name();
  MakeDatabase(name.schema);
  for (const Link& link : moves.removed) {
    DropLink(link);
  }
  Empty();
  if (!clauses.now.empty()) {
    AddChange(table,
              fmt::format("ALTER TABLE {} {}", Identifier(Name()), fmt::join(clauses.now, ", ")));
  }
  if (!clauses.later.empty()) {
    AddOptional(fmt::format("ALTER TABLE {} {}", Identifier(name), fmt::join(clauses.later, ", ")))
        .table = name;
  }
  for (const Link& link : moves.restored) {
    AddOptional(AddLinkSql(link)).table = link.table;
  }
  AddLinks(change);
}

void MySqlTranslator::FollowNative(const std::optional<sql::PresentTable>& table) {
  const NativeChange native = RenderNative(Given().ddl, connection_, Given().log);
  if (table) {
    Empty();
  }
  if (!native.statement.empty()) {
    sql::DdlStatement& statement =
        table ? AddChange(*table, native.statement) : Add(native.statement);
    statement.before = fmt::to_string(fmt::join(native.before, ";\n"));
    statement.after = native.after;
  }
}

// No refusal brings the rows back, so the likeliest is foreseen.
void MySqlTranslator::Empty() {
  if (!Given().empties) {
    return;
  }
  if (!HasPrivilege(connection_, "ALTER", Name())) {
    throw sql::ChangeRefused("42501", "the login may not alter it",
                             GrantSql(connection_, "ALTER", Identifier(Name())));
  }
  Add((HasPrivilege(connection_, "DROP", Name()) ? "TRUNCATE TABLE " : "DELETE FROM ") +
      Identifier(Name()));
}

void MySqlTranslator::MakeDatabase(const std::string& name) {
  if (!HasDatabase(connection_, name)) {
    Add("CREATE DATABASE IF NOT EXISTS " + Identifier(name));
  }
}

// A change that may not show is made to: the table is marked first, and the change clears the mark.
sql::DdlStatement& MySqlTranslator::AddChange(const sql::PresentTable& table,
                                              std::string statement) {
  const std::string name = Identifier(Name());
  const std::size_t at = statement.find(name);
  if (ReusesAColumnName(Given().ddl, table) && at != std::string::npos) {
    const std::string comment =
        "COMMENT = " + Literal(ReadTableFact(connection_, Name(), "TABLE_COMMENT"));
    Add(fmt::format("ALTER TABLE {} COMMENT = 'Trailgate is renaming its columns'", name)).undo =
        fmt::format("ALTER TABLE {} {}", name, comment);
    statement.insert(at + name.size(), " " + comment + ",");
  }
  return Add(std::move(statement));
}

void MySqlTranslator::AddLinks(const sql::Alteration& change) {
  const TableMaker::NewTable table{std::make_shared<TableDefinition>(change.after), Name()};
  for (const TableDefinition::ForeignKey& key : change.after.foreign_keys) {
    Link link = LinkFor(table, key, key.parent);
    const bool is_free = ChooseLinkName(connection_, link);
    const auto has_its_name = [&](const Link* dropped) { return dropped->name == link.name; };
    if (is_free || std::ranges::any_of(change.dropped_links, has_its_name)) {
      link.table = change.new_name.value_or(Name());
      link.parent = link.parent == Name() ? link.table : link.parent;
      AddOptional(AddLinkSql(link)).table = link.table;
    }
  }
}

void MySqlTranslator::DropLink(const Link& link) {
  sql::DdlStatement& statement = Add(fmt::format("ALTER TABLE {} DROP FOREIGN KEY {}",
                                                 Identifier(link.table), Identifier(link.name)));
  statement.table = link.table;
  statement.undo = AddLinkSql(link);
}

}  // namespace trailgate::mysql
