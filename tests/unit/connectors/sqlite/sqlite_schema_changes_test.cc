#include "connectors/sql/dialect.h"
#include "connectors/sqlite/sqlite_fixture.h"
#include "connectors/sqlite/table_maker.h"
#include "db/schema_writer.h"
#include "support/recorded_log.h"
#include "support/schema_changes.h"

namespace trailgate::sqlite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using namespace schema_changes;

class SqliteSchemaChangeTest : public SqliteFixture {
 protected:
  // Commits whatever comes of it. Returns the SQLSTATE of a refusal.
  std::string Change(std::vector<SchemaChange> changes, bool empties = false) {
    ddl.changes = std::move(changes);
    const auto note = [&](const std::string& sql) { run.push_back(sql); };
    run.clear();
    const auto refusal = target->Schemas().Apply({ddl, key, {}, empties, note, log, source});
    target->Commit(key, {}, {});
    log.text += refusal ? refusal->message : "";
    return refusal ? refusal->sql_state : "";
  }

  std::vector<std::string> Schema() {
    return Sql("SELECT sql FROM sqlite_schema WHERE tbl_name = 't' AND sql NOTNULL ORDER BY name");
  }

  std::vector<std::string> Indexes() {
    return Sql("SELECT name FROM sqlite_schema WHERE type = 'index' AND sql NOTNULL ORDER BY 1");
  }

  Ddl ddl{.table = {{.name = "t"}}, .others = {{{.name = "p"}}, {}}, .dialect = Dialect::kMysql};
  TableName source{"shop", "t"};
  RecordedLog log;
  std::vector<std::string> run;
};

TEST_F(SqliteSchemaChangeTest, DropsOneOfSeveralConstraintsWithNoCommaBetweenThem) {
  Sql("CREATE TABLE t (a, b, CONSTRAINT one UNIQUE (a) CONSTRAINT two UNIQUE (b) CHECK (a > 0))");

  EXPECT_EQ(Change({{kDropConstraint, "one"}}), "");
  EXPECT_THAT(Schema(),
              ElementsAre(testing::EndsWith(R"("b", CONSTRAINT two UNIQUE (b), CHECK (a > 0)))")));
}

TEST_F(SqliteSchemaChangeTest, MakesTheTableThatALoadWould) {
  source.name = "orders";
  Sql("CREATE TABLE p (id INTEGER PRIMARY KEY)");
  auto like = std::make_shared<TableDefinition>();
  like->name = source;
  like->dialect = Dialect::kMysql;
  like->columns = {Typed("id", "int", false), Typed("it's", "varchar(9)", true, "a'; --")};
  like->primary_key = {0};
  like->indexes = {{"orders_name", {1}, true}, {"", {1, 0}}};
  like->foreign_keys = {{"owner", {0}, {"shop", "p"}, {"id"}}};
  const auto maker = OpenTableMaker({.url = "sqlite:shop.db"}, log);
  const TableMaker::NewTable table{like, {.name = "t"}};
  maker->Create({&table, 1});
  maker->AddIndexes(table);
  const std::vector<std::string> loaded = Schema();

  EXPECT_EQ(Change({{kDropTable}}), "");
  EXPECT_THAT(Schema(), IsEmpty());
  EXPECT_EQ(Change({{kCreateTable},
                    Added(like->columns[0]),
                    Added(like->columns[1]),
                    Keyed(kAddPrimaryKey, "", {"id"}),
                    Keyed(kAddIndex, "orders_name", {"it's"}, true),
                    Keyed(kAddIndex, "", {"it's", "id"}),
                    Linked("owner", "id", 0)}),
            "");
  EXPECT_EQ(Schema(), loaded);

  EXPECT_EQ(Change({{kDropIndex, "orders_NAME"}, {kDropConstraint, "owner"}}), "");
  EXPECT_THAT(Indexes(), ElementsAre("t_it's_id_idx"));
  EXPECT_THAT(Sql("PRAGMA foreign_key_list(t)"), IsEmpty());
}

TEST_F(SqliteSchemaChangeTest, TakesOverOnlyAnEmptyTableWithJustThoseColumns) {
  Sql("CREATE TABLE t (A, b)");
  const SchemaChange a = Added(Typed("a", "int"));
  const SchemaChange b = Added(Typed("b", "int"));
  EXPECT_EQ(Change({{kCreateTable}, a, b}), "");
  EXPECT_EQ(Change({{kCreateTable}, a}), "42P07");
  EXPECT_EQ(Change({{kCreateTable}, a, b, Added(Typed("c", "int"))}), "42P07");
  Sql("INSERT INTO t VALUES (1, 2)");
  EXPECT_EQ(Change({{kCreateTable}, a, b}), "42P07");
}

TEST_F(SqliteSchemaChangeTest, OldRowsKeepTheirValueAndNewOnesGetTheDefault) {
  Sql("CREATE TABLE t (id); INSERT INTO t VALUES (1)");
  EXPECT_EQ(Change({Added(Typed("same", "int", false, "5"), "5")}), "");
  EXPECT_EQ(run.size(), 1);
  EXPECT_EQ(
      Change({Added(Typed("other", "text", false, "new"), "it's old"),
              Added(Typed("none", "int", true, "7")), Added(Typed("bytes", "blob"), "\\x00ff"),
              Added(Typed("real", "double"), "Infinity")}),
      "");
  Sql("INSERT INTO t (id) VALUES (2)");
  EXPECT_THAT(Sql("SELECT id, quote(same), other, none, quote(bytes), real > 1e308 FROM t"),
              ElementsAre("1|5|it's old|NULL|X'00FF'|1", "2|5|new|7|NULL|NULL"));
  EXPECT_EQ(Change({Added(Typed("needed", "int", false))}), "23502");
  EXPECT_EQ(Change({Added(Typed("needed", "int", false))}, true), "");
  EXPECT_THAT(Sql("SELECT * FROM t"), IsEmpty());
}

TEST_F(SqliteSchemaChangeTest, RenamesTakeEffectAtOnceAndFreeTheirNames) {
  Sql("CREATE TABLE t (a, b, c, d); INSERT INTO t VALUES (1, 2, 3, 4)");
  EXPECT_EQ(Change({Added(Typed("d", "int"), "9"),
                    {kRenameColumn, "a", "b"},
                    {kRenameColumn, "b", "a"},
                    {kRenameColumn, "d", "c"},
                    {kDropColumn, "c"}}),
            "");
  EXPECT_THAT(Sql("SELECT a, b, c, d FROM t"), ElementsAre("2|1|4|9"));
}

TEST_F(SqliteSchemaChangeTest, ARebuildKeepsWhatIsTheTargetsOwn) {
  Sql(R"(CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT,
           n INTEGER CONSTRAINT big CHECK (n > 0) DEFAULT (1 + 1) NOT NULL, -- a, b
           s TEXT COLLATE NOCASE REFERENCES p ON DELETE SET NULL, twice AS (n * 2), UNIQUE (s));
         CREATE INDEX own ON t (n + 1) WHERE n > 1;
         CREATE TABLE child (t REFERENCES t);
         CREATE VIEW v AS SELECT n FROM t;
         INSERT INTO t (id, n, s) VALUES (1, 10, 'a'), (50, 1, 'b'); DELETE FROM t WHERE id = 50;
         CREATE TRIGGER note AFTER INSERT ON t BEGIN INSERT INTO child VALUES (NEW.id); END)");
  EXPECT_EQ(Change({Altered(kRetypeColumn, Typed("n", "varchar(20)")),
                    Altered(kSetNullable, Typed("n", "varchar(20)")),
                    Altered(kSetDefault, Typed("s", "text", true, "z"))}),
            "");
  Sql("INSERT INTO t DEFAULT VALUES");
  EXPECT_THAT(Sql("SELECT id, quote(n), s, twice FROM t"),
              ElementsAre("1|'10'|a|20", "51|'2'|z|4"));
  EXPECT_THAT(Sql("SELECT * FROM child, v"), ElementsAre("51|10", "51|2"));
  EXPECT_THAT(Sql("SELECT \"table\" FROM pragma_foreign_key_list('child')"), ElementsAre("t"));
  EXPECT_THAT(Indexes(), ElementsAre("own"));
  EXPECT_THAT(
      Schema().back(),
      HasSubstr(R"("n" TEXT CONSTRAINT big CHECK (n > 0) DEFAULT (1 + 1), "s" TEXT COLLATE )"
                "NOCASE DEFAULT 'z' REFERENCES p ON DELETE SET NULL"));
}

TEST_F(SqliteSchemaChangeTest, DoesNothingWhereAllIsAsTheChangeSays) {
  Sql("CREATE TABLE t (n INTEGER NOT NULL DEFAULT 5); CREATE INDEX t_n ON t (n)");
  const TableDefinition::Column column = Typed("N", "bigint", false, "5");
  EXPECT_EQ(Change({Altered(kRetypeColumn, column),
                    Altered(kSetDefault, column),
                    Altered(kSetNullable, column),
                    Keyed(kAddIndex, "n", {"n"}),
                    {kDropIndex, "never"},
                    {kDropConstraint, "never"},
                    {kDropPrimaryKey},
                    Linked("orphan", "n", 1),
                    {kUnportable, "check positive"}}),
            "");
  EXPECT_THAT(run, IsEmpty());
  EXPECT_THAT(log.text, testing::AllOf(HasSubstr("check positive"), HasSubstr("orphan")));
}

TEST_F(SqliteSchemaChangeTest, ADroppedColumnLeavesItsIndexesAsOnTheSource) {
  const std::string table = R"(CREATE TABLE t (a, b UNIQUE, c, PRIMARY KEY (a, b),
    FOREIGN KEY (b) REFERENCES p, CHECK (b > a)); CREATE INDEX t_both ON t (b, c))";
  Sql(table);
  EXPECT_EQ(Change({{kDropColumn, "b"}}), "");
  EXPECT_THAT(Schema(), ElementsAre(R"(CREATE TABLE "t" ("a", "c", PRIMARY KEY ("a")))",
                                    R"(CREATE INDEX "t_both" ON "t" ("c"))"));
  Sql("DROP TABLE t;" + table);
  ddl.dialect = Dialect::kPostgres;
  EXPECT_EQ(Change({{kDropColumn, "b"}}), "");
  EXPECT_THAT(Schema(), ElementsAre(R"(CREATE TABLE "t" ("a", "c"))"));
}

TEST_F(SqliteSchemaChangeTest, FindsAnIndexAfterItsTableIsSwappedIn) {
  Sql("CREATE TABLE old (a, b); CREATE INDEX old_by_a ON old (a); CREATE INDEX old_a ON old (b)");
  ddl.table.name.name = source.name = "t_new";
  ddl.others = {{{.name = "old"}}};
  EXPECT_EQ(Change({{kCreateLike}}), "");
  ddl.new_name = ListedTable{{"", "t"}};
  EXPECT_EQ(Change({{kRenameTable}}), "");
  ddl.table.name.name = source.name = "t";
  ddl.new_name.reset();
  EXPECT_EQ(Change({{kDropIndex, "a"}, {kRenameIndex, "by_a", "first"}}), "");
  EXPECT_THAT(Indexes(), ElementsAre("old_a", "old_by_a", "t_first"));
}

TEST_F(SqliteSchemaChangeTest, ARefusalUndoesOnlyItself) {
  Sql("CREATE TABLE t (a TEXT, b); INSERT INTO t VALUES ('007', 1); CREATE VIEW v AS SELECT b FROM "
      "t");
  const std::vector<std::string> before = Schema();
  ASSERT_FALSE(target->Write(Plan({.operation = Operation::kInsert, .assign = {{0}}}, {"007"})));
  EXPECT_EQ(Change({Keyed(kAddPrimaryKey, "", {"a"})}), "23505");
  EXPECT_EQ(Change({Altered(kSetNullable, Typed("b", "int", false))}), "23502");
  EXPECT_EQ(Change({Altered(kRetypeColumn, Typed("a", "int"))}), "0A000");
  EXPECT_EQ(Change({{kDropColumn, "b"}}, true), "2BP01");
  EXPECT_EQ(Change({{kDropColumn, "c"}}), "42703");
  EXPECT_EQ(Change({Added(Typed("A", "int"))}), "42701");
  EXPECT_EQ(Change({{kUntranslatable, "a partition's rows"}}), "0A000");
  EXPECT_THAT(log.text, HasSubstr("a partition's rows"));
  EXPECT_EQ(Schema(), before);
  EXPECT_THAT(Sql("SELECT a FROM t"), ElementsAre("007", "007"));

  ddl.table.name.name = "missing";
  EXPECT_EQ(Change({{kDropColumn, "a"}}), "42P01");
  EXPECT_EQ(Change({{kDropTable}}), "");
  ddl.table.name = key.table;
  EXPECT_EQ(Change({{kDropTable}}), "42939");
}

TEST_F(SqliteSchemaChangeTest, CaptureTriggersSeeTheRowsThatFollowARebuild) {
  Sql(R"(CREATE TABLE t (a, b); CREATE TABLE seen (a);
         CREATE TRIGGER trailgate_1_insert AFTER INSERT ON t BEGIN
           INSERT INTO seen VALUES (NEW.a || NEW.b); END)");
  ddl.changes = {Altered(kSetDefault, Typed("b", "text", true, "!"))};
  ASSERT_FALSE(target->Schemas().Apply({ddl, key, {}, false, {}, log}));
  ASSERT_FALSE(Apply({.operation = Operation::kInsert, .assign = {{0}}}, {"x"}));
  Sql("INSERT INTO t VALUES ('y', '?')");
  EXPECT_THAT(Sql("SELECT * FROM seen"), ElementsAre("x!", "y?"));
  EXPECT_EQ(Change({{kDropColumn, "b"}}), "");
}

}  // namespace
}  // namespace trailgate::sqlite
