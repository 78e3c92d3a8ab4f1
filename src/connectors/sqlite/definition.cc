#include "connectors/sqlite/definition.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "connectors/sql/dialect.h"
#include "connectors/sql/unportable.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/capture/source_table.h"
#include "model/marked_value.h"

namespace trailgate::sqlite {
namespace {

using KeyAction = TableDefinition::ForeignKey::Action;

KeyAction KeyActionNamed(const std::string& name) {
  const std::map<std::string_view, KeyAction> actions = {{"RESTRICT", KeyAction::kRestrict},
                                                         {"CASCADE", KeyAction::kCascade},
                                                         {"SET NULL", KeyAction::kSetNull},
                                                         {"SET DEFAULT", KeyAction::kSetDefault}};
  return actions.contains(name) ? actions.at(name) : KeyAction::kNoAction;
}

class Definer {
 public:
  Definer(const Database& database, const std::string& name)
      : database_(database), table_(ReadSourceTable(database, name)) {}

  std::shared_ptr<const TableDefinition> Define() {
    made_->name = ListedSourceTable(table_.name).name;
    made_->dialect = Dialect::kSqlite;
    made_->primary_key = table_.primary_key;
    ReadBody();
    for (std::size_t index = 0; index < table_.columns.size(); ++index) {
      AddColumn(table_.columns[index], table_.rules[index]);
    }
    if (const std::optional<std::size_t> column = table_.RowidColumn()) {
      made_->columns[*column].auto_increment = true;
    }
    for (const SourceIndex& index : table_.indexes) {
      AddIndex(index);
    }
    Statement keys(
        database_,
        R"(SELECT id, coalesce(s.name, k."table"), on_delete, on_update, s.name NOTNULL )"
        R"(FROM pragma_foreign_key_list(?1) k LEFT JOIN pragma_table_list(k."table") s )"
        "ON s.type <> 'view' WHERE seq = 0 ORDER BY id DESC",
        {table_.name});
    while (keys.Next()) {
      TableDefinition::ForeignKey key{.parent = ListedSourceTable(keys.Text(1)).name,
                                      .on_delete = KeyActionNamed(keys.Text(2)),
                                      .on_update = KeyActionNamed(keys.Text(3))};
      made_->parents.push_back(key.parent);
      if (keys.Integer(4) != 0 && IsKept(keys.Integer(0)) && ReadKeyColumns(keys.Integer(0), key)) {
        made_->foreign_keys.push_back(std::move(key));
      } else {
        made_->unportable.push_back("foreign key to " + ToString(key.parent));
      }
    }
    return made_;
  }

 private:
  void ReadBody() {
    const std::string statement = database_.StoredSql(table_.name);
    const std::vector<sql::SqlToken> tokens = StoredTokens(statement);
    const auto find = [&](std::string_view word) {
      return std::ranges::find_if(tokens, [&](const auto& token) { return token.Is(word); });
    };
    made_->body = TextOf({find("("), tokens.end()});
    if (find("check") != tokens.end()) {
      made_->unportable.emplace_back("checks");
    }
    if (find("collate") != tokens.end()) {
      made_->unportable.emplace_back("collations");
    }
  }

  void AddColumn(const LoggedColumn& column, const SourceTable::ColumnRules& rules) {
    TableDefinition::Column& made = made_->columns.emplace_back(
        TableDefinition::Column{.name = column.name,
                                .type = column.Type(),
                                .nullable = !rules.not_null && !column.in_key,
                                .generated = rules.generated});
    if (rules.default_sql.empty() || EqualsIgnoreCase(rules.default_sql, "NULL")) {
      return;
    }
    const auto is_literal = [](const sql::SqlToken& token) {
      return !token.IsName() || token.IsOneOf({"true", "false", "x"});
    };
    if (std::ranges::all_of(StoredTokens(rules.default_sql), is_literal)) {
      Statement query(database_, "SELECT " + rules.default_sql);
      Storage storage;
      const Value value = query.Next() ? CanonicalValue(query, 0, column.Form(), storage) : Value();
      if (value.HasText() && !ReadMark(value.Text())) {
        made.default_value = {TableDefinition::Default::Kind::kValue, std::string(value.Text())};
        return;
      }
    }
    made_->unportable.push_back("default of " + column.name);
  }

  void AddIndex(const SourceIndex& index) {
    if (!index.body.empty()) {
      made_->own_indexes.push_back({index.name, index.unique, index.body});
    }
    TableDefinition::Index portable{.name = index.body.empty() ? "" : index.name,
                                    .unique = index.unique};
    for (const SourceIndex::Term& term : index.terms) {
      if (term.column) {
        portable.columns.push_back(*term.column);
      }
    }
    if (portable.columns.size() != index.terms.size() || !index.condition.empty()) {
      made_->unportable.push_back("index " + index.name);
    } else if (!index.is_primary_key) {
      made_->indexes.push_back(std::move(portable));
    }
  }

  // SQLite checks foreign keys only for a connection that asks it to, so rows may break them.
  [[nodiscard]] bool IsKept(std::int64_t id) const {
    try {
      return database_.CountRows(
                 "SELECT 1 FROM pragma_foreign_key_check(?1) WHERE fkid = ?2 LIMIT 1",
                 {table_.name, id}) == 0;
    } catch (const StatementFailure&) {
      return false;
    }
  }

  // Returns whether the columns on both sides have the same types, as other engines demand.
  bool ReadKeyColumns(std::int64_t id, TableDefinition::ForeignKey& key) const {
    Statement pairs(database_,
                    "SELECT own.cid, parent.name, parent.type FROM pragma_foreign_key_list(?1) k "
                    R"(JOIN pragma_table_xinfo(?1) own ON own.name = k."from" )"
                    R"(JOIN pragma_table_xinfo(?2) parent ON parent.name = k."to" COLLATE NOCASE )"
                    R"(OR k."to" ISNULL AND parent.pk = k.seq + 1 WHERE k.id = ?3 ORDER BY k.seq)",
                    {table_.name, key.parent.name, id});
    while (pairs.Next()) {
      key.columns.push_back(pairs.Integer(0));
      key.parent_columns.push_back(pairs.Text(1));
      if (LoggedColumn{.declared_type = pairs.Text(2)}.Type().logical !=
          made_->columns.at(key.columns.back()).type.logical) {
        return false;
      }
    }
    return !key.columns.empty();
  }

  const Database& database_;
  SourceTable table_;
  std::shared_ptr<SqliteDefinition> made_ = std::make_shared<SqliteDefinition>();
};

class SqliteDefinitionReader final : public DefinitionReader {
 public:
  explicit SqliteDefinitionReader(const DatabaseAddress& address)
      : database_(OpenDatabase(address, Database::Role::kSource)) {}

  std::vector<std::shared_ptr<const TableDefinition>> Define(
      std::span<const TableName> tables) override {
    std::vector<std::shared_ptr<const TableDefinition>> definitions;
    definitions.reserve(tables.size());
    for (const TableName& table : tables) {
      const Transaction looking(database_, Transaction::Mode::kRead);
      definitions.push_back(Definer(database_, table.name).Define());
    }
    return definitions;
  }

  std::vector<NotCarried> ListNotCarried(std::span<const TableName> tables,
                                         const DatabaseAddress& target) override {
    const bool to_sqlite = target.url.starts_with("sqlite:");
    std::vector<NotCarried> kinds = {{"views"}, {"triggers"}, {"virtual tables"}};
    Statement objects(database_,
                      "SELECT name, tbl_name, CASE type WHEN 'view' THEN 0 WHEN 'trigger' THEN 1 "
                      "ELSE 2 END FROM sqlite_schema WHERE rootpage = 0 ORDER BY name");
    while (objects.Next()) {
      NotCarried& kind = kinds.at(objects.Integer(2));
      if (kind.kind != "triggers" || (!IsCaptureTrigger(objects.Text(0)) &&
                                      std::ranges::any_of(tables, [&](const TableName& table) {
                                        return EqualsIgnoreCase(table.name, objects.Text(1));
                                      }))) {
        kind.names.push_back(objects.Text(0));
        kind.remedy = to_sqlite
                          ? "in sqlite3, .schema prints them; run that on the target"
                          : "write them again for the target; in sqlite3, .schema prints them";
      }
    }
    if (!to_sqlite) {
      kinds.push_back(sql::ListUnportable(Define(tables)));
    }
    std::erase_if(kinds, [](const NotCarried& kind) { return kind.names.empty(); });
    return kinds;
  }

 private:
  Database database_;
};

}  // namespace

std::unique_ptr<DefinitionReader> OpenDefinitionReader(const DatabaseAddress& address) {
  return std::make_unique<SqliteDefinitionReader>(address);
}

}  // namespace trailgate::sqlite
