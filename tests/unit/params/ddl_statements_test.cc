#include "params/ddl_settings.h"
#include "params/parameter_files.h"

namespace trailgate {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

class DdlStatementsTest : public ParameterFileTest {};

TEST_F(DdlStatementsTest, ReadsClausesOverSeveralLinesWithOrWithoutAnAmpersand) {
  for (const std::string end : {"\n", " &\n", ",\r\n", " -- why\n\n", " "}) {
    std::string text = "ddl";
    for (const char* const line :
         {"include mapped", "optype alter", "objtype 'table' instrwords 'add \"not null\"'",
          "include", "objname s.t*", "eventactions (log,\nreport)", "exclude instr 'x';"}) {
      text.append(end).append(line);
    }
    const GroupSettings settings = LoadExtract(text);
    const DdlFilter& filter = settings.ddl->filter;

    ASSERT_THAT(filter, SizeIs(3)) << text;
    EXPECT_EQ(filter[0].operation + filter[0].object_type, "ALTERTABLE");
    EXPECT_EQ(filter[0].texts.at(1).text, "not null");
    EXPECT_TRUE(filter[1].events.value_or(EventActions()).report);
    EXPECT_FALSE(filter[2].includes);
  }
}

TEST_F(DdlStatementsTest, AnIncludedFileMayFollowIt) {
  ReplaceFileDurably("all.inc", "DDLOPTIONS REPORT");
  EXPECT_TRUE(LoadExtract("DDL\nINCLUDE all.inc").ddl->reports);
}

TEST_F(DdlStatementsTest, MayEndTheFile) {
  const GroupSettings settings =
      Load("EXTRACT e\nSOURCEDB sqlite:a\nEXTTRAIL aa\nTABLE t;\nDDL\nINCLUDE UNMAPPED");
  EXPECT_EQ(settings.ddl->filter.at(0).scope, DdlClause::Scope::kUnmapped);
}

TEST_F(DdlStatementsTest, OnlyTheDdlParameterOfAnExtractAsksTheSourceForChanges) {
  EXPECT_TRUE(SelectionOf(LoadExtract("DDL")).ddl);
  EXPECT_FALSE(SelectionOf(LoadExtract("DDLOPTIONS REPORT")).ddl);
  EXPECT_FALSE(SelectionOf(LoadReplicat("DDL")).ddl);
  EXPECT_EQ(LoadExtract("").ddl, nullptr);
}

TEST_F(DdlStatementsTest, NamesEachMistake) {
  ExpectRefused(LoadReplicat,
                {{"DDL EXCLUDE OBJNAME s.t", "no INCLUDE"},
                 {"DDL\nDDL", "g.prm:3:1"},
                 {"DDL MAPPED", "INCLUDE or EXCLUDE"},
                 {"DDL INCLUDE", "a condition"},
                 {"DDL INCLUDE MAPED", "write MAPPED"},
                 {"DDL INCLUDE ALL\n EXCLUDE OPTYPE DORP", "write DROP"},
                 {"DDL INCLUDE ALL\n EXCLUDE OBJTYPE 'TABEL'", "g.prm:3:18"},
                 {"DDL INCLUDE ALL\n EXCLUD OPTYPE DROP", "unknown parameter"},
                 {"DDL INCLUDE OPTYPE DROP OPTYPE ALTER", "already"},
                 {"DDL INCLUDE MAPPED UNMAPPED", "already"},
                 {"DDL INCLUDE INSTR ''", "empty text"},
                 {"DDL INCLUDE INSTRWORDS ' '", "no word"},
                 {"DDL INCLUDE INSTRWORDS 'a \"b'", "never closed"},
                 {"DDL INCLUDE ALL EVENTACTIONS (SHELL ('x', VAR $a = @DDL(TXT)))", "TEXT"},
                 {"DDLERROR 942", "a response"},
                 {"DDLERROR 942 IGNOR", "write IGNORE"},
                 {"DDLERROR 942 IGNORE INCLUDE ALL EVENTACTIONS (LOG)", "cannot be used"},
                 {"DDLSUBST 'a' 'b'", "WITH"},
                 {"DDLSUBST '' WITH 'b'", "empty text"},
                 {"DDLOPTIONS REPROT", "write REPORT"}});
}

TEST_F(DdlStatementsTest, RefusesWhatItWouldNotObey) {
  for (const char* const line :
       {"DDL INCLUDE OTHER", "DDL INCLUDE OBJTYPE 'VIEW'", "DDL INCLUDE ALL SOURCECATALOG pdb",
        "DDL INCLUDE ALL EXCLUDE OPTYPE TRUNCATE", "DDL INCLUDE ALL EXCLUDE INSTR 'truncate table'",
        "DDLERROR DEFAULT IGNORE IGNOREMISSINGOBJECTS", "DDLOPTIONS IGNOREMAPPING",
        "DDLSUBST 'a' WITH 'b'"}) {
    EXPECT_THAT([&] { LoadExtract(line); }, FailsWith(ErrorCode::kNotSupported, "g.prm:2:"))
        << line;
  }
  EXPECT_NO_THROW(LoadExtract("DDL INCLUDE ALL EXCLUDE OPTYPE TRUNCATE\nIGNORETRUNCATES"));
}

TEST_F(DdlStatementsTest, NotesWhatHasNoEffect) {
  for (const char* const line :
       {"DDL INCLUDE MAPPED INCLUDE OTHER", "DDLERROR RESTARTSKIP 100 SKIPTRIGGERERROR 5",
        "DDLERROR DEFAULT IGNORE", "DDLOPTIONS MAPSESSIONSCHEMA a TARGET b"}) {
    EXPECT_THAT(LoadExtract(line).notes, Contains(HasSubstr("has no effect"))) << line;
  }
}

TEST_F(DdlStatementsTest, FindsReportAmongOtherOptionsAndShowsNoPassword) {
  for (const char* const line :
       {"DDLOPTIONS ADDTRANDATA RETRYOP RETRYDELAY 5 MAXRETRIES 2 REPORT",
        "DDLOPTIONS UPDATEMETADATA,\n  REPORT", "DDLOPTIONS DEFAULTUSERPASSWORD hush, REPORT"}) {
    const GroupSettings settings = LoadReplicat(line);
    EXPECT_TRUE(settings.ddl->reports) << line;
    EXPECT_THAT(settings.listing, testing::Not(HasSubstr("hush")));
  }
}

TEST_F(DdlStatementsTest, ReadsAnErrorInEverySpelling) {
  for (const std::string error :
       {"942", "-942", "ORA-00942", "00942", "42p01", "'42P01'", "1146"}) {
    EXPECT_THAT(LoadReplicat("DDLERROR " + error + " IGNORE").ddl->errors.at(0).states,
                Contains("42P01"))
        << error;
  }
  EXPECT_THAT(LoadReplicat("DDLERROR 1 IGNORE").ddl->errors.at(0).states, ElementsAre("23505"));
  EXPECT_THAT(LoadReplicat("DDLERROR 600 IGNORE").notes, Contains(HasSubstr("does not occur")));
}

}  // namespace
}  // namespace trailgate
