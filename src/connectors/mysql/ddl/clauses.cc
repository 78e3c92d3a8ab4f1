#include "connectors/mysql/ddl/clauses.h"

#include <algorithm>

#include "connectors/mysql/ddl/table_options.h"

namespace trailgate::mysql::ddl {
namespace {

class ClauseReader {
 public:
  ClauseReader(Scene& scene, TableEdit& edit)
      : scene_(scene), in_(scene.in), edit_(edit), options_(scene, edit) {}

  // The options come first, as they say what some columns and keys mean.
  void Create() {
    const std::size_t start = in_.Mark();
    Trying([&] {
      in_.TakeGroup();
      while (options_.Read() || in_.Accept(",")) {
      }
      options_.Finish();
      if (in_.Accept("partition by")) {
        edit_.Partition("PARTITION BY " + ReadPartitioning(in_, scene_.session));
      }
      RequireEnd();
    });
    in_.Seek(start);
    Trying([&] { ReadElements(false); });
  }

  Alteration Alter() {
    do {
      TryingItem([&] { ReadClause(); });
    } while (in_.Accept(","));
    Trying([&] { RequireEnd(); });
    options_.Finish();
    return alteration_;
  }

 private:
  bool Trying(const auto& read) try {
    read();
    return true;
  } catch (const Unparsed& failure) {
    in_.Refuse(failure.what());
    return false;
  }

  void TryingItem(const auto& read) {
    const std::size_t start = in_.Mark();
    const bool is_read = Trying([&] {
      read();
      if (!in_.Peek().IsOneOf(", )")) {
        RequireEnd();
      }
    });
    if (!is_read) {
      in_.SkipItem(start);
    }
  }

  void RequireEnd() const {
    if (!in_.AtEnd()) {
      in_.Fail();
    }
  }

  void ReadElements(bool if_needed) {
    in_.Expect("(");
    do {
      TryingItem([&] { ReadElement(if_needed); });
    } while (in_.Accept(","));
    in_.Expect(")");
  }

  void ReadElement(bool if_needed) {
    if (in_.IsAt("period for")) {
      in_.Fail();
    }
    if (!in_.Peek().IsOneOf("constraint foreign check") && !IsAtIndex(in_)) {
      const ColumnSpec column = ReadColumn(in_, scene_.session, edit_.HoldsBytes());
      edit_.AddColumn(column, ReadPlace(), if_needed);
      return;
    }
    const bool if_absent = in_.Accept("constraint if not exists");
    const std::string name = if_absent ? in_.TakeName() : ReadConstraintName(in_);
    if (in_.IsAt("check")) {
      edit_.AddCheck(name, ReadCheck(in_, scene_.session), if_absent);
    } else if (in_.IsAt("foreign")) {
      ForeignKeySpec key = ReadForeignKey(in_);
      key.name = name;
      edit_.AddForeignKey(std::move(key));
    } else {
      IndexSpec index = ReadIndexHead(in_);
      index.name = index.name.empty() ? name : index.name;
      ReadIndexBody(in_, scene_.session, index);
      edit_.AddIndex(index);
    }
  }

  std::string ReadPlace() {
    if (in_.Accept("after")) {
      return " AFTER " + Identifier(in_.TakeName());
    }
    return in_.Accept("first") ? " FIRST" : "";
  }

  void ReadClause() {
    if (ReadPartitionClause() || ReadMovedRows() || ReadIdleClause()) {
      return;
    }
    if (in_.Accept("add")) {
      ReadAdd();
    } else if (in_.Accept("drop")) {
      ReadDrop();
    } else if (in_.Peek().IsOneOf("change modify")) {
      ReadChange();
    } else if (in_.Accept("alter")) {
      ReadAlter();
    } else if (in_.Accept("rename")) {
      ReadRename();
    } else if (in_.Accept("convert to")) {
      options_.ReadConversion();
    } else {
      while (options_.Read()) {
      }
    }
    ReadPartitionClause();
  }

  void ReadAdd() {
    in_.Accept("column");
    const bool if_needed = in_.Accept("if not exists");
    if (in_.IsAt("(")) {
      ReadElements(if_needed);
    } else {
      ReadElement(if_needed);
    }
  }

  void ReadDrop() {
    if (in_.Accept("primary key")) {
      edit_.DropIndex("PRIMARY", false);
      return;
    }
    if (in_.IsAt("system versioning") || in_.IsAt("period for") || in_.IsAt("period if")) {
      in_.Fail();
    }
    const bool is_key = in_.Accept("foreign key");
    const std::string kind = is_key ? "" : in_.AcceptOneOf("column index key constraint check");
    const bool if_needed = in_.Accept("if exists");
    const std::string name = in_.TakeName();
    if (kind == "check") {
      edit_.AddUnportable("check " + name,
                          {NativeForm::Clause::Kind::kOnCheck, "DROP CONSTRAINT ", name});
    } else if (is_key || kind == "constraint") {
      edit_.DropConstraint(name, is_key);
    } else if (IsAmong(kind, "index key")) {
      edit_.DropIndex(name, if_needed);
    } else {
      edit_.DropColumn(name, if_needed);
      in_.AcceptOneOf("restrict cascade");
    }
  }

  void ReadChange() {
    const bool renames = in_.Take().IsOneOf("change");
    in_.Accept("column");
    const bool if_needed = in_.Accept("if exists");
    const std::string name = renames ? in_.TakeName() : in_.Peek().text;
    const ColumnSpec column = ReadColumn(in_, scene_.session, edit_.HoldsBytes());
    edit_.RedefineColumn(name, column, ReadPlace(), if_needed);
  }

  void ReadAlter() {
    using enum NativeForm::Clause::Kind;
    const std::string kind = in_.AcceptOneOf("column index key constraint check");
    const bool if_needed = in_.Accept("if exists");
    const std::string name = in_.TakeName();
    if (IsAmong(kind, "index key")) {
      const std::string state = ReadState("visible invisible ignored");
      edit_.AddUnportable("the use of index " + name,
                          {kOnIndex, "ALTER INDEX " + Identifier(name) + state, name});
    } else if (IsAmong(kind, "constraint check")) {
      edit_.AddUnportable("check " + name, {kOnCheck, "ALTER CHECK ", name, ReadState("enforced")});
    } else if (in_.Accept("set default")) {
      edit_.SetDefault(name, ReadOperand(in_, scene_.session), if_needed);
    } else if (in_.Accept("drop default")) {
      edit_.SetDefault(name, std::nullopt, if_needed);
    } else {
      in_.Expect("set");
      const std::string state = ReadState("visible invisible");
      edit_.AddUnportable("the visibility of " + name,
                          {.sql = "ALTER COLUMN " + Identifier(name) + " SET" + state});
    }
  }

  std::string ReadState(std::string_view states) {
    const std::string negation = in_.Accept("not") ? " NOT " : " ";
    return negation + in_.ExpectOneOf(states);
  }

  void ReadRename() {
    const std::string kind = in_.AcceptOneOf("column index key");
    if (kind.empty()) {
      in_.AcceptOneOf("to as =");
      alteration_.new_name = scene_.TakeTable();
      return;
    }
    const bool if_needed = in_.Accept("if exists");
    const std::string name = in_.TakeName();
    in_.Expect("to");
    if (kind == "column") {
      edit_.RenameColumn(name, in_.TakeName(), if_needed);
    } else {
      edit_.RenameIndex(name, in_.TakeName());
    }
  }

  bool ReadPartitionClause() {
    if (in_.Accept("remove partitioning")) {
      edit_.Partition("REMOVE PARTITIONING");
      return true;
    }
    if (!in_.IsAt("partition by") &&
        !(in_.Peek().IsOneOf("add drop coalesce reorganize") && in_.Peek(1).IsOneOf("partition"))) {
      return false;
    }
    const std::string verb = in_.AcceptOneOf("add drop coalesce reorganize");
    const std::size_t start = in_.Mark();
    edit_.Partition(verb + " " + ReadPartitioning(in_, scene_.session));
    // Rows that no new list takes are deleted.
    const bool has_lists = std::ranges::any_of(
        in_.Since(start), [](const Token& token) { return token.IsOneOf("in"); });
    if (verb == "drop" || (verb == "reorganize" && has_lists)) {
      edit_.RemovesRows();
    }
    return true;
  }

  bool ReadMovedRows() {
    if (in_.IsAt("convert partition") || in_.IsAt("convert table")) {
      in_.Refuse("it turns a partition into a table, or a table into a partition");
    } else if (!in_.IsAt("exchange partition") && !in_.IsAt("import")) {
      return false;
    }
    edit_.Rewrites(Ddl::Rewrite::kAlways);
    if (in_.SkipPast("table")) {
      alteration_.partner = scene_.TakeTable();
    }
    in_.SkipToEnd();
    return true;
  }

  // These change neither rows nor their shape.
  bool ReadIdleClause() {
    if (in_.Peek().IsOneOf("discard analyze check optimize rebuild repair truncate order")) {
      in_.SkipToEnd();
      return true;
    }
    if (!in_.AcceptOneOf("algorithm lock").empty()) {
      in_.TakeSetting();
      return true;
    }
    return in_.Accept("force") || in_.Accept("enable keys") || in_.Accept("disable keys") ||
           in_.Accept("with validation") || in_.Accept("without validation");
  }

  Scene& scene_;
  Cursor& in_;
  TableEdit& edit_;
  TableOptions options_;
  Alteration alteration_;
};

}  // namespace

void ReadDefinition(Scene& scene, TableEdit& edit) {
  ClauseReader(scene, edit).Create();
}

Alteration ReadAlteration(Scene& scene, TableEdit& edit) {
  return ClauseReader(scene, edit).Alter();
}

}  // namespace trailgate::mysql::ddl
