#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/ddl/column.h"
#include "connectors/mysql/ddl/native_form.h"
#include "connectors/mysql/ddl/scene.h"

namespace trailgate::mysql::ddl {

// Gathers what one statement does to one table: as neutral changes, as native clauses, and in the
// outline. As on the server, all its clauses name the table's parts as they were before it.
class TableEdit {
 public:
  // `scene` must outlive it.
  TableEdit(Scene& scene, const TableName& name, bool creates);

  [[nodiscard]] const TableName& Name() const { return name_; }
  [[nodiscard]] bool Creates() const { return form_.verb == NativeForm::Verb::kCreate; }
  [[nodiscard]] bool HoldsBytes() const { return table_.collation == "binary"; }

  // What ALTER TABLE says of the whole table holds for its earlier clauses too. `rehearsal` has had
  // the same statement, which leaves the table in the database `home`.
  void Foresee(const TableEdit& rehearsal, const std::string& home);

  // `place` is any FIRST or AFTER. With `if_needed`, the clause may find nothing to do.
  void AddColumn(const ColumnSpec& spec, const std::string& place, bool if_needed);
  void RedefineColumn(const std::string& name, const ColumnSpec& spec, const std::string& place,
                      bool if_needed);
  void DropColumn(const std::string& name, bool if_needed);
  void RenameColumn(const std::string& name, const std::string& new_name, bool if_needed);
  void SetDefault(const std::string& name, const std::optional<Expression>& value, bool if_needed);

  void AddIndex(const IndexSpec& spec);
  void DropIndex(const std::string& name, bool if_needed);
  void RenameIndex(const std::string& name, const std::string& new_name);
  void AddForeignKey(ForeignKeySpec spec);
  void AddCheck(const std::string& name, const std::string& sql, bool if_absent);
  void DropConstraint(const std::string& name, bool is_foreign_key);

  // An option of the table, such as its comment. `sql` starts with a space.
  void SetOption(const std::string& sql);
  void SetCollation(const Collating& collating, bool converts);
  void SetEngine(bool is_innodb) { table_.is_innodb = is_innodb; }
  void SetNoData() { table_.holds_data = false; }
  void SetIfAbsent() { form_.if_absent = true; }
  // `sql` ends the statement.
  void Partition(const std::string& sql);

  // For what another engine does without.
  void AddUnportable(std::string what, NativeForm::Clause clause);
  void Rewrites(Ddl::Rewrite rewrite);
  // For a clause that stands alone in its statement.
  void RemovesRows();

  // Changes the outline. Empty if the statement means nothing to any copy.
  [[nodiscard]] std::optional<Ddl> Finish();

 private:
  using Change = SchemaChange::Kind;

  struct NewIndex {
    OutlineIndex index;
    bool unique = false;
    // A foreign key needs it, unless another will do. This is its stand-in among the clauses.
    std::optional<std::size_t> of_key;
  };

  void AddClause(std::string sql) { form_.clauses.push_back({.sql = std::move(sql)}); }
  void NoteUnportable(std::string what);
  [[nodiscard]] std::string Adding() const { return Creates() ? "" : "ADD "; }

  [[nodiscard]] bool LacksColumn(const std::string& name) const;
  [[nodiscard]] std::string IfExists(bool if_needed) const;
  // In the letter case in which it was stored.
  [[nodiscard]] std::string OldSpelling(const std::string& name) const;
  // Fills in `change`, and returns the column's SQL.
  std::string Define(const ColumnSpec& spec, SchemaChange& change);
  void AddKeysOf(const ColumnSpec& spec);
  void AddKeysWithoutColumn(const ColumnSpec& spec);
  [[nodiscard]] CatalogColumn WithImpliedRules(const ColumnSpec& spec);
  [[nodiscard]] bool KeepsRows(const OutlineColumn* old, bool is_generated,
                               const ColumnType& type) const;
  [[nodiscard]] std::string FullCollation(const Collating& collating) const;

  [[nodiscard]] std::string NameForKey(const ForeignKeySpec& spec);
  [[nodiscard]] std::vector<std::string> ParentColumns(const ForeignKeySpec& spec) const;
  [[nodiscard]] bool IsNeedless(const NewIndex& implied, const OutlineTable& table) const;
  void FinishColumns(OutlineTable& table);
  void FinishIndexes(OutlineTable& table);
  void FinishKeys(OutlineTable& table);
  void FinishNullability(OutlineTable& table);
  void FinishNative();

  Scene& scene_;
  TableName name_;
  // The database of a parent that is named without one.
  std::string home_;
  // By CONVERT TO, which overrides the collation of each column. Empty without it.
  std::string converted_to_;
  // IF NOT EXISTS looks here, and so finds what the same statement drops.
  OutlineTable before_;
  // As it was, less what has been dropped.
  OutlineTable table_;
  Ddl change_;
  NativeForm form_;
  Renames renames_;
  Renames index_renames_;
  std::vector<OutlineColumn> defined_;
  std::vector<NewIndex> indexes_;
  std::vector<OutlineKey> keys_;
  bool has_timestamp_ = false;
  std::uint32_t unnamed_keys_ = 0;
};

}  // namespace trailgate::mysql::ddl
