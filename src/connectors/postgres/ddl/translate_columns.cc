// What Translator does about types, defaults and numbering.

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/call_preparer.h"
#include "connectors/postgres/ddl/translator.h"
#include "connectors/postgres/schema/blueprint.h"
#include "connectors/sql/column_text.h"
#include "connectors/sql/object_names.h"
#include "connectors/sql/refusals.h"
#include "connectors/sql/type_table.h"

namespace trailgate::postgres {
namespace {

// As the catalog would spell it.
std::string StoredTypeName(Connection& connection, const std::string& type) {
  const Result sample = connection.Execute("SELECT NULL::" + type);
  const std::vector<std::string> parameters = {std::to_string(PQftype(sample.Raw(), 0)),
                                               std::to_string(PQfmod(sample.Raw(), 0))};
  return connection.Execute("SELECT format_type($1, $2) AS name", parameters).First().Text("name");
}

bool IsExactNumberType(LogicalType type) {
  return type == LogicalType::kInteger || type == LogicalType::kDecimal;
}

// Whether the server's own conversion keeps each value, and so suits the default too.
bool ConvertsByItself(const ColumnType& from, const ColumnType& to, const std::string& to_sql) {
  if (from.logical == LogicalType::kText) {
    return to_sql == "text" || to_sql.starts_with("character");
  }
  return (IsExactNumberType(from.logical) && IsExactNumberType(to.logical)) ||
         (from.logical == to.logical && from.logical != LogicalType::kOther);
}

// Values go through their text, as they do on their way from the source. A cast to a bounded text
// would cut them, while the assignment that follows checks them.
std::string UsingSql(const std::string& column, const std::string& type, bool has_rows) {
  if (!has_rows) {
    return " USING NULL";
  }
  const bool to_text = type == "text" || (type.starts_with("character") && !type.ends_with(']'));
  return fmt::format(" USING {}::text{}", column, to_text ? "" : "::" + type);
}

std::string ClauseSql(const std::optional<Clause>& clause) {
  return clause ? clause->sql : "";
}

}  // namespace

void Translator::ChooseTypes(const sql::PresentTable& /*table*/, sql::Alteration& change) {
  for (std::size_t place = 0; place < change.columns.size(); ++place) {
    TableDefinition::Column& column = change.after.columns[place];
    const bool is_new = change.columns[place].was == nullptr || change.columns[place].retypes;
    if (is_new && change.after.dialect == Dialect::kPostgres && !column.type.native.empty() &&
        connection_.Execute("SELECT WHERE to_regtype($1) IS NOT NULL", {column.type.native})
            .Empty()) {
      Given().log.Warning(fmt::format("The target lacks the type {}, so {} of {} holds its text.",
                                      column.type.native, column.name, ToString(Name())));
      column.type.native.clear();
    }
  }
  const std::vector<std::string> types = sql::ColumnTypesSql(change.after, Dialect::kPostgres);
  for (std::size_t place = 0; place < types.size(); ++place) {
    sql::Alteration::Column& how = change.columns[place];
    how.type_sql = types[place];
    how.retypes = how.retypes && how.was != nullptr &&
                  StoredTypeName(connection_, how.type_sql) != how.was->type.native;
  }
}

std::string Translator::LossSql(const sql::Alteration& change, std::size_t column) const {
  const std::optional<std::int32_t> scale = sql::NarrowedScale(change, column);
  if (!scale) {
    return "";
  }
  const std::string name = Identifier(change.columns[column].was->name);
  const std::string number = IsExactNumberType(change.after.columns[column].type.logical)
                                 ? name + "::text::numeric"
                                 : fmt::format("extract(second FROM {})::numeric", name);
  return fmt::format("{0} <> round({0}, {1})", number, *scale);
}

std::string Translator::ColumnSql(const StoredTable::Column& column) {
  std::string sql = fmt::format("{} {}", Identifier(column.name), column.sql);
  if (!column.identity.empty()) {
    sql += fmt::format(" GENERATED {} AS IDENTITY", column.identity);
  } else if (column.default_value && column.sequence == nullptr) {
    sql += " DEFAULT " + column.default_value->sql;
  }
  return sql;
}

// The rows take the default that the column is added with, and keep it whatever follows.
void Translator::AddColumn(const sql::Alteration& change, std::size_t place,
                           const StoredTable::Column& made) {
  StoredTable::Column first = made;
  if (change.has_rows) {
    first = {.name = made.name, .sql = made.sql, .default_value = DefaultFor(change.Filled(place))};
    if (change.columns[place].old_rows && !first.default_value) {
      throw sql::UnfitOldRows(made.name, change.columns[place].type_sql);
    }
  }
  AlterTable("ADD COLUMN " + ColumnSql(first));
  const std::string wanted = made.sequence == nullptr ? ClauseSql(made.default_value) : "";
  if (change.has_rows && wanted != ClauseSql(first.default_value)) {
    AlterTable(fmt::format("ALTER COLUMN {} {}", Identifier(made.name),
                           wanted.empty() ? "DROP DEFAULT" : "SET DEFAULT " + wanted));
  }
  if (first.identity.empty()) {
    Number(made);
  }
}

void Translator::AlterColumn(const sql::Alteration& change, std::size_t place,
                             const StoredTable::Column& made) {
  const sql::Alteration::Column& how = change.columns[place];
  const sql::PresentTable::Column& was = *how.was;
  const TableDefinition::Column& column = change.after.columns[place];
  const auto alter = [&](const std::string& action) {
    AlterTable(fmt::format("ALTER COLUMN {} {}", Identifier(column.name), action));
  };
  const bool is_plain = !how.retypes || ConvertsByItself(was.type, column.type, how.type_sql);
  const bool was_identity = was.numbered && was.default_sql.empty();
  // No identity can be numeric.
  const bool keeps_numbering = was.numbered && column.auto_increment &&
                               !(how.retypes && was_identity && made.sequence != nullptr);
  const std::string wanted = column.auto_increment ? "" : ClauseSql(made.default_value);
  const bool differs = !sql::IsSameDefault(was.default_sql, wanted, kDialect);
  const bool replaces =
      !keeps_numbering && !was.generated &&
      (was.numbered || column.auto_increment || !is_plain || (how.sets_default && differs));
  if (replaces && was_identity) {
    alter("DROP IDENTITY");
  } else if (replaces && !was.default_sql.empty()) {
    alter("DROP DEFAULT");
  }
  if (how.retypes) {
    const bool needs_using = !is_plain || Given().empties;
    alter("TYPE " + how.type_sql +
          (needs_using ? UsingSql(Identifier(column.name), how.type_sql, change.has_rows) : ""));
  }
  if (column.nullable != was.nullable) {
    alter(column.nullable ? "DROP NOT NULL" : "SET NOT NULL");
  }
  if (replaces && !wanted.empty()) {
    alter("SET DEFAULT " + wanted);
  } else if (replaces) {
    Number(made);
  }
}

// Gives a column that has no default the numbering that it is to have, if any.
void Translator::Number(const StoredTable::Column& column) {
  if (column.sequence != nullptr) {
    NumberBySequence(column.name);
  } else if (!column.identity.empty()) {
    AlterTable(
        fmt::format("ALTER COLUMN {0} SET NOT NULL, ALTER COLUMN {0} ADD GENERATED {1} AS IDENTITY",
                    Identifier(column.name), column.identity));
  }
}

void Translator::NumberBySequence(const std::string& column) {
  const TableName& table = Name();
  const std::string sequence = Identifier(
      TableName{table.schema, ClaimName(sql::PartName(column + "_seq", table.name, table.name))});
  Add(fmt::format("CREATE SEQUENCE {} OWNED BY {}.{}", sequence, Identifier(table),
                  Identifier(column)));
  AlterTable(fmt::format("ALTER COLUMN {} SET DEFAULT nextval({}::regclass)", Identifier(column),
                         Literal(sequence)));
}

}  // namespace trailgate::postgres
