#include "connectors/mysql/ddl/parser.h"

#include "connectors/mysql/ddl/clauses.h"

namespace trailgate::mysql::ddl {
namespace {

class StatementReader {
 public:
  StatementReader(const binlog::Query& query, Server& server, Outline& outline)
      : scene_{query, server, outline}, in_(scene_.in), outline_(outline) {}

  std::vector<Ddl> Run() {
    try {
      ReadStatement();
    } catch (const Unparsed& failure) {
      in_.Refuse(failure.what());
    }
    // The rest of a list may be missing, so none of it is followed.
    for (Ddl& change : changes_) {
      if (!in_.WhyRefused().empty()) {
        change.why_refused = in_.WhyRefused();
        change.native.clear();
      }
    }
    return std::move(changes_);
  }

 private:
  void ReadStatement() {
    if (in_.Accept("set statement")) {
      in_.SkipPast("for");
    }
    if (in_.Accept("create")) {
      ReadCreate();
    } else if (in_.Accept("alter")) {
      ReadAlter();
    } else if (in_.Accept("drop")) {
      ReadDrop();
    } else if (in_.Accept("rename table") || in_.Accept("rename tables")) {
      ReadRenames();
    }
  }

  void ReadCreate() {
    const bool replaces = in_.Accept("or replace");
    if (in_.Accept("table")) {
      CreateTable(replaces);
    } else if (in_.Accept("temporary table")) {
      in_.Accept("if not exists");
      Hide(scene_.TakeTable(), true);
    } else if (!in_.AcceptOneOf("database schema").empty()) {
      CreateDatabase(replaces);
    } else if (IsAtIndex(in_) || in_.IsAt("online") || in_.IsAt("offline")) {
      CreateIndex(replaces);
    } else if (in_.Accept("sequence")) {
      CreateOther(replaces);
    } else if (in_.IsAt("algorithm") && in_.SkipPast("view")) {
      CreateOther(false);
    }
  }

  // A sequence or a view.
  void CreateOther(bool replaces_table) {
    in_.Accept("if not exists");
    const TableName name = scene_.TakeTable();
    if (replaces_table && outline_.SurelyHas(name)) {
      DropTable(name, true);
    }
    if (!outline_.SurelyHas(name)) {
      outline_.Put(name, {.holds_data = false});
    }
  }

  void ReadAlter() {
    if (!in_.AcceptOneOf("database schema").empty()) {
      AlterDatabase();
      return;
    }
    in_.Accept("online");
    const bool ignores = in_.Accept("ignore");
    in_.Accept("online");
    if (in_.Accept("table")) {
      AlterTable(ignores);
    }
  }

  void ReadDrop() {
    const bool is_temporary = in_.Accept("temporary");
    const std::string kind = in_.AcceptOneOf("table tables index database schema");
    const bool if_needed = in_.Accept("if exists");
    if (kind == "index") {
      DropIndex(if_needed);
    } else if (IsAmong(kind, "database schema")) {
      DropDatabase(scene_.server.Stored(in_.TakeName()));
    } else if (!kind.empty()) {
      do {
        const TableName name = scene_.TakeTable();
        if (is_temporary) {
          Hide(name, false);
        } else {
          DropTable(name, if_needed);
        }
      } while (in_.Accept(","));
    }
  }

  void SkipWait() {
    if (in_.Accept("wait")) {
      in_.TakeNumber();
    }
    in_.Accept("nowait");
  }

  void Hide(const TableName& name, bool hides) {
    if (const OutlineTable* const known = outline_.Find(name)) {
      OutlineTable table = *known;
      table.hidden_from.erase(scene_.query.thread);
      if (hides) {
        table.hidden_from.insert(scene_.query.thread);
      }
      outline_.Put(name, std::move(table));
    }
  }

  void Add(TableEdit& edit, const std::string& operation = {}, const std::string& index = {}) {
    std::optional<Ddl> change = edit.Finish();
    if (!change) {
      return;
    }
    if (!operation.empty()) {
      change->operation = operation;
      change->object_type = "INDEX";
      change->object = {edit.Name().schema, index};
    }
    changes_.push_back(std::move(*change));
  }

  void CreateTable(bool replaces) {
    const bool if_needed = in_.Accept("if not exists");
    const TableName name = scene_.TakeTable();
    if (IsServersOwn(name.schema) || (if_needed && outline_.SurelyHas(name)) ||
        scene_.SeemsOwn(name)) {
      return;
    }
    if (replaces) {
      DropTable(name, true);
    }
    const bool may_be_there = if_needed && !outline_.SurelyLacks(name);
    if (in_.Accept("like") || in_.Accept("( like")) {
      CreateLike(name, may_be_there);
      return;
    }
    const OutlineTable* const found = may_be_there ? outline_.Find(name) : nullptr;
    const std::optional<OutlineTable> earlier =
        found != nullptr ? std::optional(*found) : std::nullopt;
    TableEdit edit(scene_, name, true);
    if (may_be_there) {
      edit.SetIfAbsent();
    }
    ReadDefinition(scene_, edit);
    Add(edit);
    if (earlier && earlier->holds_data) {
      outline_.Put(name, *earlier);
    }
  }

  void CreateLike(const TableName& name, bool may_be_there) {
    const TableName model = scene_.TakeTable();
    const OutlineTable* const known = outline_.Find(model);
    OutlineTable table = known != nullptr ? *known : OutlineTable();
    table.keys.clear();
    table.hidden_from.clear();
    if (table.holds_data) {
      Ddl& change = changes_.emplace_back(scene_.Describe("CREATE", name));
      change.others = {scene_.server.Listed(model)};
      change.changes = {{.kind = SchemaChange::Kind::kCreateLike}};
      change.native = Encode({.verb = NativeForm::Verb::kCreateLike,
                              .is_from_mariadb = scene_.server.IsMariaDb(),
                              .if_absent = may_be_there,
                              .modes = scene_.session.Modes(),
                              .time_zone = "+00:00"});
    }
    if (!may_be_there || outline_.Find(name) == nullptr) {
      outline_.Put(name, std::move(table));
    }
  }

  void DropTable(const TableName& name, bool if_needed) {
    const OutlineTable* const known = outline_.Find(name);
    const bool is_ordinary =
        known != nullptr ? known->holds_data : !IsServersOwn(name.schema) && !scene_.SeemsOwn(name);
    if (is_ordinary && !(if_needed && outline_.SurelyLacks(name))) {
      changes_.push_back(scene_.Describe("DROP", name));
      changes_.back().changes = {{.kind = SchemaChange::Kind::kDropTable}};
    }
    outline_.Erase(name);
  }

  void AlterTable(bool ignores) {
    const bool if_needed = in_.Accept("if exists");
    const TableName name = scene_.TakeTable();
    SkipWait();
    const std::size_t clauses = in_.Mark();
    TableEdit rehearsal(scene_, name, false);
    const std::optional<TableName> new_name = ReadAlteration(scene_, rehearsal).new_name;
    if (new_name && scene_.IsTemporary(name)) {
      RenameTemporary(name, *new_name);
      return;
    }
    if (!scene_.IsOrdinary(name) || (if_needed && outline_.SurelyLacks(name))) {
      return;
    }
    TableEdit edit(scene_, name, false);
    edit.Foresee(rehearsal, new_name.value_or(name).schema);
    in_.Seek(clauses);
    const Alteration alteration = ReadAlteration(scene_, edit);
    if (ignores) {
      edit.Rewrites(Ddl::Rewrite::kAlways);
    }
    Add(edit);
    if (alteration.partner) {
      TableEdit partner(scene_, *alteration.partner, false);
      partner.Rewrites(Ddl::Rewrite::kAlways);
      Add(partner);
    }
    if (new_name && *new_name != name) {
      RenameTable("ALTER", name, *new_name);
    }
  }

  void ReadRenames() {
    const bool if_needed = in_.Accept("if exists");
    do {
      const TableName from = scene_.TakeTable();
      SkipWait();
      in_.Expect("to");
      const TableName to = scene_.TakeTable();
      // Had there been a table to rename, the name that is taken would have been an error.
      const bool is_idle = if_needed && (outline_.SurelyLacks(from) || outline_.SurelyHas(to));
      // MariaDB does not mark this statement as bound to its session.
      const bool is_temporary =
          scene_.server.IsMariaDb() &&
          (scene_.IsHidden(from) ||
           (!if_needed && outline_.SurelyLacks(from) && outline_.SurelyHas(to)));
      if (is_temporary || scene_.IsTemporary(from)) {
        RenameTemporary(from, to);
      } else if (!is_idle) {
        RenameTable("RENAME", from, to);
      }
    } while (in_.Accept(","));
  }

  void RenameTemporary(const TableName& from, const TableName& to) {
    Hide(from, false);
    Hide(to, true);
  }

  void RenameTable(const std::string& operation, const TableName& from, const TableName& to) {
    if (scene_.IsOrdinary(from)) {
      Ddl& change = changes_.emplace_back(scene_.Describe(operation, from));
      change.new_name = scene_.server.Listed(to);
      change.changes = {{.kind = SchemaChange::Kind::kRenameTable}};
    }
    outline_.Rename(from, to);
  }

  void CreateIndex(bool replaces) {
    in_.AcceptOneOf("online offline");
    IndexSpec index = ReadIndexHead(in_);
    in_.Expect("on");
    const TableName name = scene_.TakeTable();
    if (!scene_.IsOrdinary(name)) {
      return;
    }
    TableEdit edit(scene_, name, false);
    try {
      ReadIndexBody(in_, scene_.session, index);
      if (replaces) {
        edit.DropIndex(index.name, true);
      }
      edit.AddIndex(index);
    } catch (const Unparsed& failure) {
      in_.Refuse(failure.what());
    }
    Add(edit, "CREATE", index.name);
  }

  void DropIndex(bool if_needed) {
    const std::string index = in_.TakeName();
    in_.Expect("on");
    if (const TableName name = scene_.TakeTable(); scene_.IsOrdinary(name)) {
      TableEdit edit(scene_, name, false);
      edit.DropIndex(index, if_needed);
      Add(edit, "DROP", index);
    }
  }

  // Empty if the statement names none. `present` is the one that holds otherwise.
  std::string ReadDatabaseCollation(const std::string& present) {
    Collating collating;
    while (!in_.AtEnd()) {
      if (!collating.Read(in_)) {
        in_.Take();
      }
    }
    if (collating.charset == "default") {
      return scene_.server.CollationNumbered(scene_.query.server_collation);
    }
    if (collating.resets && collating.charset.empty()) {
      collating.charset = present.substr(0, present.find('_'));
    }
    const std::string named = collating.Collation(scene_.session);
    return named.starts_with("uca1400")
               ? (collating.charset.empty() ? "utf8mb4" : collating.charset) + "_" + named
               : named;
  }

  void CreateDatabase(bool replaces) {
    const bool if_needed = in_.Accept("if not exists");
    const std::string name = scene_.server.Stored(in_.TakeName());
    if (replaces) {
      DropDatabase(name);
    }
    const OutlineDatabase* const known = outline_.FindDatabase(name);
    const bool may_be_there = known != nullptr && (!known->collation.empty() || !known->is_exact);
    if (scene_.server.MayCapture(name) && !(if_needed && may_be_there)) {
      const std::string of_server = scene_.server.CollationNumbered(scene_.query.server_collation);
      const std::string named = ReadDatabaseCollation(of_server);
      outline_.PutDatabase(name, {named.empty() ? of_server : named});
    }
  }

  void AlterDatabase() {
    // Unlike the others, COMMENT and ENCRYPTION may be its name.
    const bool sets_text = in_.Peek(1).kind == Token::Kind::kString || in_.Peek(1).IsOneOf("=");
    const bool is_named =
        !sets_text && !in_.Peek().IsOneOf("default character char charset collate read");
    const std::string name =
        scene_.server.Stored(is_named ? in_.TakeName() : std::string(scene_.query.database));
    const OutlineDatabase* const known = outline_.FindDatabase(name);
    const std::string named = ReadDatabaseCollation(known != nullptr ? known->collation : "");
    if (known != nullptr && !named.empty()) {
      OutlineDatabase database = *known;
      database.collation = named;
      outline_.PutDatabase(name, std::move(database));
    }
  }

  void DropDatabase(const std::string& name) {
    if (const OutlineDatabase* const known = outline_.FindDatabase(name)) {
      while (!known->tables.empty()) {
        DropTable({name, known->tables.begin()->first}, false);
      }
      outline_.PutDatabase(name, {});
    }
  }

  Scene scene_;
  Cursor& in_;
  Outline& outline_;
  std::vector<Ddl> changes_;
};

}  // namespace

std::vector<Ddl> Parse(const binlog::Query& query, Server& server, Outline& outline) {
  return query.has_taken_effect ? StatementReader(query, server, outline).Run()
                                : std::vector<Ddl>();
}

}  // namespace trailgate::mysql::ddl
