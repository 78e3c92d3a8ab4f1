#include "connectors/mysql/ddl/table_edit.h"

#include <algorithm>
#include <array>

#include "connectors/mysql/ddl/type_name.h"

namespace trailgate::mysql::ddl {
namespace {

// The order in which another engine can make the changes one by one.
std::ptrdiff_t RankOf(const SchemaChange& change) {
  using enum SchemaChange::Kind;
  constexpr std::array kOrder = {kCreateTable, kDropConstraint, kDropIndex,   kDropPrimaryKey,
                                 kDropColumn,  kRenameColumn,   kRenameIndex, kRetypeColumn,
                                 kSetDefault,  kSetNullable,    kAddColumn,   kAddPrimaryKey,
                                 kAddIndex,    kAddForeignKey};
  return std::ranges::find(kOrder, change.kind) - kOrder.begin();
}

}  // namespace

TableEdit::TableEdit(Scene& scene, const TableName& name, bool creates)
    : scene_(scene),
      name_(name),
      home_(name.schema),
      change_(scene.Describe(creates ? "CREATE" : "ALTER", name)),
      form_{.verb = creates ? NativeForm::Verb::kCreate : NativeForm::Verb::kAlter,
            .is_from_mariadb = scene.server.IsMariaDb(),
            .table = name.name} {
  if (creates) {
    table_.is_detailed = true;
    table_.is_innodb = scene.server.DefaultsToInnoDb(name);
    change_.changes.push_back({.kind = Change::kCreateTable});
    form_.tail = " ENGINE = InnoDB";
  } else if (const OutlineTable* const known = scene.outline.Find(name)) {
    table_ = before_ = *known;
  }
}

void TableEdit::Foresee(const TableEdit& rehearsal, const std::string& home) {
  table_.collation = rehearsal.table_.collation;
  table_.is_innodb = rehearsal.table_.is_innodb;
  converted_to_ = rehearsal.converted_to_;
  home_ = home;
}

void TableEdit::SetOption(const std::string& sql) {
  if (Creates()) {
    form_.tail += sql;
  } else {
    AddClause(sql.substr(1));
  }
}

void TableEdit::SetCollation(const Collating& collating, bool converts) {
  table_.collation = FullCollation(collating);
  if (!converts) {
    SetOption(collating.Sql(scene_.session));
    return;
  }
  converted_to_ = table_.collation;
  AddUnportable("the character set", {.sql = "CONVERT TO" + collating.Sql(scene_.session)});
  for (OutlineColumn& column : table_.columns) {
    column.type = Converted(column.type, column.collation, table_.collation);
    column.collation = column.collation.empty() ? "" : table_.collation;
  }
  if (collating.IsBinary()) {
    change_.changes.push_back({.kind = Change::kUntranslatable, .name = "text becomes bytes"});
    table_.ForgetDetails();
  }
  // Any other lacks some characters.
  if (collating.charset != "utf8mb4") {
    Rewrites(Ddl::Rewrite::kUnlessNative);
  }
}

// MariaDB has collations that several character sets share, and BINARY stands for one too.
std::string TableEdit::FullCollation(const Collating& collating) const {
  const std::string named = collating.Collation(scene_.session);
  const std::string charset = collating.charset.empty()
                                  ? table_.collation.substr(0, table_.collation.find('_'))
                                  : collating.charset;
  if (named.starts_with("uca1400") || named == "bin") {
    return charset.empty() ? "" : charset + "_" + named;
  }
  if (collating.resets && named.empty() && !charset.empty()) {
    return scene_.session.CollationOfCharset(charset);
  }
  return named.empty() ? table_.collation : named;
}

void TableEdit::Partition(const std::string& sql) {
  form_.tail += " " + sql;
  NoteUnportable("partitions");
}

void TableEdit::AddUnportable(std::string what, NativeForm::Clause clause) {
  form_.clauses.push_back(std::move(clause));
  NoteUnportable(std::move(what));
}

void TableEdit::NoteUnportable(std::string what) {
  change_.changes.push_back({.kind = Change::kUnportable, .name = std::move(what)});
}

void TableEdit::Rewrites(Ddl::Rewrite rewrite) {
  if (!Creates()) {
    change_.rewrite = std::max(change_.rewrite, rewrite);
  }
}

void TableEdit::RemovesRows() {
  Rewrites(Ddl::Rewrite::kUnlessNative);
  change_.only_removes_rows = true;
}

std::optional<Ddl> TableEdit::Finish() {
  Outline& outline = scene_.outline;
  outline.Put(name_, table_);
  outline.RenameColumns(name_, renames_);
  const OutlineTable* const renamed = outline.Find(name_);
  OutlineTable table = renamed != nullptr ? *renamed : table_;
  FinishColumns(table);
  FinishIndexes(table);
  FinishKeys(table);
  FinishNullability(table);
  std::ranges::stable_sort(change_.changes, {}, RankOf);
  FinishNative();
  if (!table.is_detailed || !scene_.in.WhyRefused().empty()) {
    table.ForgetDetails();
  }
  outline.Put(name_, std::move(table));
  const bool is_idle = change_.changes.empty() && change_.native.empty() &&
                       change_.rewrite == Ddl::Rewrite::kNone && change_.why_refused.empty();
  return is_idle || !table_.holds_data ? std::nullopt : std::optional(std::move(change_));
}

void TableEdit::FinishNative() {
  const Session& session = scene_.session;
  if (session.ImitatesOracle()) {
    scene_.in.Refuse("it ran under sql_mode ORACLE or EMPTY_STRING_IS_NULL");
  }
  change_.why_refused = scene_.in.WhyRefused();
  if (!change_.why_refused.empty() || (form_.clauses.empty() && form_.tail.empty())) {
    return;
  }
  form_.modes = session.Modes();
  form_.time_zone = session.Offset();
  change_.native = Encode(form_);
}

}  // namespace trailgate::mysql::ddl
