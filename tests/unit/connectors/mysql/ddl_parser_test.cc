#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "connectors/mysql/capture/outline_file.h"
#include "connectors/mysql/ddl/native_form.h"
#include "connectors/mysql/ddl/outline_format.h"
#include "connectors/mysql/ddl/parser.h"
#include "support/offline_server.h"
#include "support/scratch_folder.h"

namespace trailgate::mysql::ddl {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Step = SchemaChange::Kind;
using enum Ddl::Rewrite;

class DdlParserTest : public testing::Test {
 protected:
  static constexpr std::uint64_t kStrict = 1U << 21U;
  static constexpr std::uint64_t kPadsChars = 1U << 31U;
  static constexpr std::uint32_t kExplicitTimestamps = 1U << 24U;

  DdlParserTest() {
    outline.PutDatabase("shop", {"utf8mb4_bin"});
    Run("CREATE TABLE t (id int PRIMARY KEY, Name varchar(10), price decimal(6,2), at datetime(3),"
        " state enum('a','b'), KEY (name))");
  }

  std::vector<Ddl> Run(std::string_view sql) {
    query.text = sql;
    return Parse(query, server, outline);
  }

  Ddl One(std::string_view sql) {
    const std::vector<Ddl> changes = Run(sql);
    EXPECT_EQ(changes.size(), 1) << sql;
    return changes.empty() ? Ddl() : changes.front();
  }

  // Leaves the outline as it was.
  Ddl Alter(const std::string& clauses) {
    const Outline before = outline;
    Ddl change = One("ALTER TABLE t " + clauses);
    outline = before;
    return change;
  }

  SchemaChange Added(const std::string& definition) {
    const Ddl change = Alter("ADD c " + definition);
    EXPECT_EQ(change.why_refused, "") << definition;
    return change.changes.at(0);
  }

  static std::string NativeSql(const Ddl& change) {
    const NativeForm form = DecodeNative(change.native);
    std::string sql;
    for (const NativeForm::Clause& clause : form.clauses) {
      sql.append(clause.sql).append(clause.rest).append(";");
    }
    return sql + form.tail;
  }

  static std::vector<std::string> NamesIn(const Ddl& change, Step kind) {
    std::vector<std::string> names;
    for (const SchemaChange& one : change.changes) {
      if (one.kind == kind) {
        names.push_back(one.name);
      }
    }
    return names;
  }

  std::vector<std::string> Summary(std::string_view sql) {
    const std::vector<Ddl> changes = Run(sql);
    std::vector<std::string> lines;
    lines.reserve(changes.size());
    for (const Ddl& change : changes) {
      lines.push_back(fmt::format("{} {}{}", change.operation, ToString(change.table.name),
                                  change.new_name ? " " + change.new_name->name.name : ""));
    }
    return lines;
  }

  OfflineServer server{true};
  Outline outline;
  binlog::Query query{.database = "shop",
                      .seconds = 1'700'000'000,
                      .microseconds = 120'000,
                      .options = kExplicitTimestamps,
                      .sql_mode = kStrict};
};

using Pairs = std::vector<std::pair<std::string, std::string>>;

TEST_F(DdlParserTest, SizesTextByItsCharacterSet) {
  for (const auto& [written, stored] : Pairs{{"text(100) charset latin1", "tinytext"},
                                             {"text(100)", "text"},
                                             {"text(20000) charset utf8mb3", "text"},
                                             {"text(300) charset binary", "blob"},
                                             {"varchar(20000) charset latin1", "varchar(20000)"},
                                             {"varchar(20000)", "mediumtext"},
                                             {"varbinary(70000)", "mediumblob"}}) {
    EXPECT_EQ(Added(written).column.type.native, stored) << written;
  }
}

TEST_F(DdlParserTest, SeesThatALaxSessionMayCutText) {
  Run("CREATE TABLE u (a text, j json) CHARSET latin1");
  Run("CREATE TABLE v (a text) CHARSET latin1");
  Run("ALTER TABLE v CONVERT TO CHARSET utf8mb4");
  query.sql_mode = 0;
  EXPECT_EQ(One("ALTER TABLE u MODIFY a text").rewrite, kNone);
  EXPECT_EQ(One("ALTER TABLE u MODIFY a text(100)").rewrite, kUnlessNative);
  EXPECT_EQ(One("ALTER TABLE u MODIFY j longtext").rewrite, kUnlessNative);
  EXPECT_EQ(One("ALTER TABLE v MODIFY a text").rewrite, kUnlessNative);
}

TEST_F(DdlParserTest, CollateDefaultIsThatOfTheCharacterSet) {
  Run("CREATE TABLE u (a char(1) COLLATE DEFAULT) COLLATE latin1_bin");
  EXPECT_EQ(outline.Find({"shop", "u"})->columns.at(0).collation, "latin1_general_ci");
  Run("ALTER TABLE u COLLATE DEFAULT");
  EXPECT_EQ(outline.Find({"shop", "u"})->collation, "latin1_general_ci");
  Run("CREATE TABLE v (a char(1)) COLLATE DEFAULT");
  EXPECT_EQ(outline.Find({"shop", "v"})->columns.at(0).collation, "utf8mb4_general_ci");
  Run("ALTER DATABASE shop COLLATE DEFAULT");
  EXPECT_EQ(outline.FindDatabase("shop")->collation, "utf8mb4_general_ci");
}

TEST_F(DdlParserTest, SpellsTypesAsTheCatalogDoes) {
  for (const auto& [written, stored] : Pairs{{"INTEGER UNSIGNED", "int(10) unsigned"},
                                             {"bool", "tinyint(1)"},
                                             {"int(3) zerofill", "int(3) unsigned zerofill"},
                                             {"numeric", "decimal(10,0)"},
                                             {"float(30)", "double"},
                                             {"national char varying(5)", "varchar(5)"},
                                             {"varchar(5) charset binary", "varbinary(5)"},
                                             {"json", "longtext"},
                                             {"blob(70000)", "mediumblob"},
                                             {"datetime(0)", "datetime"},
                                             {R"(enum("it's ",'b'))", "enum('it''s','b')"}}) {
    EXPECT_EQ(Added(written).column.type.native, stored);
  }
  EXPECT_THAT(NativeSql(Alter("ADD c json")), HasSubstr("/*!80000 longtext"));
  server = OfflineServer(false);
  EXPECT_EQ(Added("int(11)").column.type.native, "int");
  EXPECT_EQ(Added("json").column.type.logical, LogicalType::kJson);
}

TEST_F(DdlParserTest, KnowsWhatOldRowsGet) {
  for (const auto& [definition, value] :
       Pairs{{"int NOT NULL", "0"},
             {"decimal(5,2) NOT NULL", "0.00"},
             {"text NOT NULL", ""},
             {"enum('x','y') NOT NULL", "x"},
             {"binary(2) NOT NULL", "\\x0000"},
             {"datetime(2) NOT NULL", "0000-00-00 00:00:00"},
             {"decimal(5,2) DEFAULT -.5", "-0.50"},
             {"double DEFAULT 1e-7", "1e-07"},
             {"double DEFAULT '+1.5'", "1.5"},
             {"bit(4) DEFAULT b'101'", "5"},
             {"bool DEFAULT TRUE", "1"},
             {"char(5) DEFAULT 'a\\n' 'b  '", "a\nb"},
             {"text DEFAULT ('100\\%')", "100\\%"},
             {"timestamp(3) DEFAULT '2020-01-02 03:04:05.5'", "2020-01-02 03:04:05.5+00"},
             {"datetime DEFAULT now()", "2023-11-14 22:13:20"},
             {"timestamp(6) DEFAULT CURRENT_TIMESTAMP(6)", "2023-11-14 22:13:20.12+00"}}) {
    EXPECT_EQ(Added(definition).old_rows, value) << definition;
    EXPECT_EQ(Alter("ADD c " + definition).rewrite, kNone) << definition;
  }
  EXPECT_EQ(Added("int DEFAULT NULL").old_rows, std::nullopt);
}

TEST_F(DdlParserTest, SaysWhichChangesRewriteRows) {
  for (const char* const clauses :
       {"MODIFY id bigint", "MODIFY name text", "MODIFY price decimal(9,3)",
        "MODIFY at datetime(6)", "MODIFY state enum('b','c','a')",
        "CONVERT TO CHARACTER SET utf8mb4"}) {
    EXPECT_EQ(Alter(clauses).rewrite, kNone) << clauses;
  }
  for (const char* const clauses :
       {"MODIFY price bigint", "MODIFY at datetime", "MODIFY name char(10)",
        "MODIFY state enum('A','b')", "ADD c int AS (id + 1)", "ADD c int DEFAULT (id * 2)",
        "ADD c int DEFAULT 1.5", "DROP PARTITION p0, p1"}) {
    EXPECT_EQ(Alter(clauses).rewrite, kUnlessNative) << clauses;
  }
  for (const char* const clauses :
       {"ADD c char(36) DEFAULT uuid()", "ADD c serial", "MODIFY id int AUTO_INCREMENT",
        "IMPORT TABLESPACE", "ADD c varbinary(4) DEFAULT 'é'"}) {
    EXPECT_EQ(Alter(clauses).rewrite, kAlways) << clauses;
  }
  EXPECT_EQ(One("ALTER IGNORE TABLE t ADD UNIQUE (at)").rewrite, kAlways);
  EXPECT_THAT(Summary("ALTER TABLE t EXCHANGE PARTITION p WITH TABLE u"),
              ElementsAre("ALTER shop.t", "ALTER shop.u"));
  EXPECT_EQ(One("ALTER TABLE other.x MODIFY id int AUTO_INCREMENT").rewrite, kAlways);
  Run("ALTER TABLE t ADD code char(5)");
  EXPECT_EQ(Alter("MODIFY code varchar(9)").rewrite, kNone);
  query.sql_mode |= kPadsChars;
  EXPECT_EQ(Alter("MODIFY code varchar(9)").rewrite, kUnlessNative);
  query.sql_mode = 0;
  EXPECT_EQ(Alter("MODIFY id tinyint").rewrite, kUnlessNative);
}

TEST_F(DdlParserTest, OrdersClausesAndRespellsTheirColumns) {
  const Ddl change =
      One("alter table `shop`.t add index (LABEL, c), add c int first,"
          " change NAME label varchar(10), drop key NAME, drop PRICE, modify id int");
  std::vector<Step> kinds;
  std::ranges::transform(change.changes, std::back_inserter(kinds), &SchemaChange::kind);

  EXPECT_THAT(kinds, ElementsAre(Step::kDropIndex, Step::kDropColumn, Step::kRenameColumn,
                                 Step::kSetDefault, Step::kSetDefault, Step::kSetNullable,
                                 Step::kSetNullable, Step::kAddColumn, Step::kAddIndex));
  EXPECT_EQ(change.changes.at(1).name, "price");
  EXPECT_EQ(change.changes.at(2).name, "Name");
  EXPECT_FALSE(change.changes.at(6).column.nullable);
  EXPECT_THAT(change.changes.at(8).columns, ElementsAre("label", "c"));
}

TEST_F(DdlParserTest, NamesIndexesAndKeysAsTheServerDoes) {
  const Ddl made =
      One("CREATE TABLE c (a int UNIQUE, b int REFERENCES t (id), d int, KEY (a, d),"
          " CONSTRAINT own FOREIGN KEY (d) REFERENCES t (id) ON DELETE SET NULL)");
  EXPECT_THAT(NamesIn(made, Step::kAddIndex), ElementsAre("a", "b", "a_2", "own"));
  EXPECT_THAT(NamesIn(made, Step::kAddForeignKey), ElementsAre("c_ibfk_1", "own"));

  Run("RENAME TABLE c TO e, t TO p");
  Run("ALTER TABLE p RENAME COLUMN id TO number");
  const Ddl altered =
      One("ALTER TABLE e DROP FOREIGN KEY e_ibfk_1, ADD FOREIGN KEY (a) REFERENCES p (number)");
  EXPECT_THAT(altered.changes.at(0).columns, ElementsAre("b"));
  EXPECT_THAT(NamesIn(altered, Step::kAddForeignKey), ElementsAre("e_ibfk_2"));
  EXPECT_THAT(outline.Find({"shop", "e"})->keys.at(0).parent_columns, ElementsAre("number"));
}

TEST_F(DdlParserTest, NumbersKeysWithoutRegardToNamesInTheSameStatement) {
  const Ddl made =
      One("CREATE TABLE c (a int, CONSTRAINT c_ibfk_7 FOREIGN KEY (a) REFERENCES t (id),"
          " FOREIGN KEY (a) REFERENCES t (id))");
  EXPECT_THAT(NamesIn(made, Step::kAddForeignKey), ElementsAre("c_ibfk_7", "c_ibfk_1"));
}

TEST_F(DdlParserTest, KeepsOnlyTheKeysThatTheEngineInTheEndDoes) {
  const std::string add = "ADD FOREIGN KEY (id) REFERENCES p (id)";
  EXPECT_FALSE(Alter(add + ", ENGINE MyISAM").Has(Step::kAddForeignKey));
  EXPECT_FALSE(One("CREATE TABLE of_myisam (a int REFERENCES t (id))").Has(Step::kAddForeignKey));
  Run("ALTER TABLE t ENGINE MyISAM");
  EXPECT_TRUE(Alter(add + ", ENGINE InnoDB").Has(Step::kAddForeignKey));
  EXPECT_TRUE(Alter(add + ", ENGINE innobase").Has(Step::kAddForeignKey));
}

TEST_F(DdlParserTest, LooksForAParentWhereTheTableIsMovedTo) {
  const Ddl altered =
      Run("ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES p (id), RENAME far.t").at(0);
  EXPECT_EQ(altered.others.at(0).name, (TableName{"far", "p"}));
}

TEST_F(DdlParserTest, GivesAColumnTheCollationThatALaterClauseSets) {
  for (const char* const clauses :
       {"ADD a char(1), COLLATE ascii_bin",
        "ADD b char(1) CHARSET latin1, CONVERT TO CHARSET ascii COLLATE ascii_bin"}) {
    Run(std::string("ALTER TABLE t ") + clauses);
    EXPECT_EQ(outline.Find({"shop", "t"})->columns.back().collation, "ascii_bin") << clauses;
  }
}

TEST_F(DdlParserTest, FollowsATemporaryTableToItsNewName) {
  query.is_session_bound = true;
  for (const char* const sql : {"CREATE TEMPORARY TABLE scratch (a int)",
                                "ALTER TABLE scratch RENAME t", "ALTER TABLE t DROP name"}) {
    EXPECT_THAT(Run(sql), IsEmpty()) << sql;
  }
  query.is_session_bound = false;
  EXPECT_THAT(Run("RENAME TABLE t TO scratch, scratch TO t, t TO scratch"), IsEmpty());
  EXPECT_TRUE(One("ALTER TABLE .t DROP name").Has(Step::kDropColumn));
  EXPECT_THAT(Summary("CREATE OR REPLACE SEQUENCE t"), ElementsAre("DROP shop.t"));
}

TEST_F(DdlParserTest, GivesEachTableOfAStatementItsOwnChange) {
  EXPECT_THAT(Summary("CREATE TABLE IF NOT EXISTS t (a int)"), IsEmpty());
  EXPECT_THAT(Summary("CREATE OR REPLACE TABLE t (a int)"),
              ElementsAre("DROP shop.t", "CREATE shop.t"));
  EXPECT_THAT(Summary("CREATE TABLE 2nd (LIKE t)"), ElementsAre(HasSubstr("2nd")));
  EXPECT_THAT(Summary("RENAME TABLE t TO old, shop.2nd TO t"),
              ElementsAre("RENAME shop.t old", HasSubstr(" t")));
  EXPECT_THAT(Summary("ALTER TABLE t ADD b int, RENAME u"),
              ElementsAre("ALTER shop.t", "ALTER shop.t u"));
  EXPECT_THAT(Summary("DROP TABLE IF EXISTS gone, u, other.x /* generated by server */"),
              ElementsAre("DROP shop.u", "DROP other.x"));
  EXPECT_THAT(Summary("DROP DATABASE shop"), ElementsAre("DROP shop.old"));
}

TEST_F(DdlParserTest, GivesNothingForWhatIsNoOrdinaryTable) {
  query.is_session_bound = true;
  for (const char* const sql :
       {"CREATE TEMPORARY TABLE t (a int)", "ALTER TABLE t DROP name",
        "ALTER TABLE scratch ADD a int", "DROP /*!40005 TEMPORARY */ TABLE IF EXISTS t",
        "/*!40000 ALTER TABLE t DISABLE KEYS */",
        "CREATE ALGORITHM=UNDEFINED DEFINER=`a`@`b` VIEW v AS SELECT 1", "RENAME TABLE v TO w",
        "CREATE TABLE own (a int) COMMENT 'Kept by Trailgate'", "DROP TABLE own",
        "ALTER TABLE mysql.user ADD a int", "GRANT ALL ON t TO a",
        "ALTER TABLE t ADD IF NOT EXISTS name int, DROP IF EXISTS gone"}) {
    EXPECT_THAT(Run(sql), IsEmpty()) << sql;
  }
  EXPECT_TRUE(One("ALTER TABLE t DROP name").Has(Step::kDropColumn));
}

TEST_F(DdlParserTest, ReadsAStatementAsItsSessionDid) {
  query.ansi_quotes = true;
  query.backslash_escapes = false;
  query.runs_mariadb_comments = false;
  const Ddl change = Alter(R"(ADD "a`b" text DEFAULT 'x\' /*!50100 NOT NULL */ /*M! , DROP id */)");
  EXPECT_EQ(NativeSql(change), R"(ADD COLUMN `a``b` text DEFAULT 'x\\' NOT NULL;)");
}

TEST_F(DdlParserTest, NamesTheCollationThatItsDatabaseHadThen) {
  EXPECT_THAT(NativeSql(One("CREATE TABLE a (b text)")), HasSubstr("`utf8mb4_bin`"));
  Run("ALTER DATABASE CHARACTER SET latin2");
  EXPECT_THAT(NativeSql(One("CREATE TABLE b (b text)")), HasSubstr("`latin2_general_ci`"));
  Run("ALTER DATABASE COMMENT 'x' CHARSET greek");
  EXPECT_THAT(NativeSql(One("CREATE TABLE c (b text)")), HasSubstr("`greek_general_ci`"));
}

TEST_F(DdlParserTest, NamesTheCollationThatItsSessionTookUtf8mb4For) {
  query.utf8mb4_collation = 65;
  EXPECT_THAT(NativeSql(Alter("CHARSET utf8mb4")), HasSubstr("`ascii_bin`"));
}

TEST_F(DdlParserTest, LeavesOutWhereAndHowRowsAreStored) {
  const Ddl change = One(
      "CREATE TABLE a (b int) ENGINE=MyISAM DATA DIRECTORY='/etc' TABLESPACE x CONNECTION='secret'"
      " PARTITION BY LIST (b) (PARTITION p VALUES IN (1) INDEX DIRECTORY '/etc' ENGINE = MyISAM)");
  EXPECT_EQ(NativeSql(change),
            "`b` int(11); ENGINE = InnoDB CHARACTER SET `utf8mb4` COLLATE `utf8mb4_bin` "
            "PARTITION BY list ( `b` ) ( partition `p` values in ( 1 ) )");
  EXPECT_THAT(change.statement, Not(HasSubstr("secret")));
}

TEST_F(DdlParserTest, RefusesWhatReachesBeyondItsTable) {
  const std::string deep = std::string(300, '(') + "1" + std::string(300, ')');
  for (const std::string& clauses : std::vector<std::string>{
           "ADD c text DEFAULT load_file('/etc/hosts')", "ADD c int DEFAULT (NEXT VALUE FOR s)",
           "ADD c int DEFAULT nextval(s)", "ADD c text DEFAULT (@@datadir)",
           "ADD CHECK (other.abs(id))", "ADD CHECK (`abs`(id))", "ADD KEY ((mine(id)))",
           "ADD c int DEFAULT ((SELECT 1))", "ENGINE = FEDERATED", "UNION = (a, b)",
           "ADD SYSTEM VERSIONING", "ADD c int; DROP TABLE u", "ADD CHECK " + deep,
           "COMMENT '" + std::string(2'000'000, 'x') + "'"}) {
    const Ddl change = Alter(clauses);
    EXPECT_NE(change.why_refused, "") << clauses.substr(0, 60);
    EXPECT_EQ(change.native, "");
  }
}

TEST_F(DdlParserTest, FollowsTheKeysOfAStatementThatItRefuses) {
  Run("CREATE TABLE c (a mystery, b int, FOREIGN KEY (b) REFERENCES t (id) ON DELETE CASCADE)");
  EXPECT_EQ(outline.Find({"shop", "c"})->keys.size(), 1);
}

TEST_F(DdlParserTest, SurvivesEveryStatementThatIsCutShort) {
  const std::string_view sql =
      "ALTER TABLE t ADD (c enum('a') DEFAULT 'a' CHECK (c <> x'00'), KEY k (c(1) DESC)), ADD "
      "FOREIGN KEY (id) REFERENCES u (id) ON DELETE SET NULL, ALTER id SET DEFAULT -1.5e3 "
      "PARTITION BY HASH (id) PARTITIONS 2";
  for (std::size_t length = std::string_view("ALTER TABLE t A").size(); length < sql.size();
       ++length) {
    EXPECT_NO_THROW(Run(sql.substr(0, length))) << length;
  }
}

TEST_F(DdlParserTest, StoredOutlinesOutlastATornWrite) {
  const ScratchFolder folder;
  const std::filesystem::path path = "notes";
  OutlineFile file(path);
  const std::string first = EncodeWhole(outline);
  const std::uint64_t early = file.Append(0, EncodeParts(outline, outline.TakeChanged()));
  Run("RENAME TABLE t TO u");
  const std::string parts = EncodeParts(outline, outline.TakeChanged());
  const std::uint64_t late = file.Append(early, parts);
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);

  OutlineFile reopened(path);
  Outline loaded;
  EXPECT_FALSE(OutlineFile(path).Load(late, loaded));
  ASSERT_TRUE(reopened.Load(early, loaded));
  EXPECT_EQ(EncodeWhole(loaded), first);
  EXPECT_EQ(reopened.Append(early, parts), late);
  loaded = {};
  ASSERT_TRUE(OutlineFile(path).Load(late, loaded));
  EXPECT_EQ(EncodeWhole(loaded), EncodeWhole(outline));
}

}  // namespace
}  // namespace trailgate::mysql::ddl
