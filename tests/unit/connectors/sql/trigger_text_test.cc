#include "connectors/sql/trigger_text.h"

#include <gtest/gtest.h>

namespace trailgate::sql {
namespace {

bool KeepsToARowOfNotes(std::string_view body) {
  TargetTable table;
  table.columns = {{"id"}, {"note"}};
  table.unique_keys = {{0}};
  return KeepsToItsRow(body, {.has_postgres_quoting = true}, table);
}

TEST(TriggerTextTest, AcceptsWorkOnTheRowItself) {
  for (const char* const body : {
           "BEGIN PERFORM pg_sleep(0.01); RETURN NEW; END",
           "begin perform pg_catalog.pg_sleep(1); return null; end; -- DELETE FROM notes",
           R"(BEGIN IF TG_OP = 'UPDATE' THEN NEW."note" := lower(OLD.note) || NEW.id; END IF; END)",
       }) {
    EXPECT_TRUE(KeepsToARowOfNotes(body)) << body;
  }
}

TEST(TriggerTextTest, DoubtsWhateverCouldReachAnotherRow) {
  for (const char* const body : {
           "",
           "BEGIN INSERT INTO audit VALUES (1); END",
           "BEGIN NEW.note := (SELECT max(note) FROM notes); END",
           "BEGIN PERFORM own_function(); END",
           "BEGIN PERFORM mine.now(); END",
           "BEGIN NEW.note := nextval('s'); END",
           "BEGIN EXECUTE 'DELETE FROM notes'; END",
           "BEGIN NEW.ID := 1; END",
           "BEGIN NEW := OLD; END",
           "BEGIN 'open",
           "BEGIN DO 'BEGIN DELETE FROM notes; END'; RETURN NEW; END",
           "BEGIN RETURN (NEW.id + 1, NEW.note); END",
           "BEGIN PERFORM sleep(1); END",
           "BEGIN PERFORM old(1); END",
       }) {
    EXPECT_FALSE(KeepsToARowOfNotes(body)) << body;
  }
}

TEST(TriggerTextTest, DoubtsMySqlsVariablesAndStoredFunctions) {
  const auto keeps = [](std::string_view body) {
    return KeepsToItsRow(body, {.has_mysql_quoting = true}, TargetTable());
  };
  EXPECT_TRUE(keeps("IF @trailgate_replicat IS NOT NULL THEN DO SLEEP(1); END IF"));
  for (const char* const body :
       {"SET NEW.n = @old, @old = NEW.id", "SET @'n' = 1", "DO pg_sleep(1)", "DO now ()",
        R"(DO "mine"())", "DO perform(1)"}) {
    EXPECT_FALSE(keeps(body)) << body;
  }
}

}  // namespace
}  // namespace trailgate::sql
