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
       }) {
    EXPECT_FALSE(KeepsToARowOfNotes(body)) << body;
  }
}

}  // namespace
}  // namespace trailgate::sql
