#include "connectors/sqlite/capture/side_effects.h"

#include <algorithm>

#include "base/text.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/capture/source_table.h"

namespace trailgate::sqlite {
namespace {

// May take in a word that is no table, such as the SET of an upsert.
std::set<std::string> TablesWritten(std::span<const sql::SqlToken> tokens) {
  std::set<std::string> tables;
  for (std::size_t index = 3; index < tokens.size(); ++index) {
    const sql::SqlToken& before = tokens[index - 1];
    if (before.IsOneOf({"into", "update"}) ||
        (before.Is("from") && tokens[index - 2].Is("delete")) ||
        (tokens[index - 3].Is("update") && tokens[index - 2].Is("or"))) {
      tables.insert(LowerCase(tokens[index].Name()));
    }
  }
  return tables;
}

}  // namespace

SideEffects::SideEffects(const Database& database) {
  Statement stored(database,
                   "SELECT name, tbl_name, sql, rowid FROM sqlite_schema WHERE type = 'trigger'");
  while (stored.Next()) {
    const StoredTrigger trigger{stored.Text(0), stored.Text(1), stored.Text(2), stored.Integer(3)};
    triggers_.emplace(trigger.name, trigger);
    if (!IsCaptureTrigger(trigger.name)) {
      NoteApplicationTrigger(trigger);
    }
  }
  Statement keys(database,
                 R"(SELECT lower(k."table"), lower(s.name), k.on_update GLOB '[CS]*' )"
                 "FROM sqlite_schema s, pragma_foreign_key_list(s.name) k WHERE s.type = 'table' "
                 "AND (k.on_update GLOB '[CS]*' OR k.on_delete GLOB '[CS]*')");
  while (keys.Next()) {
    writes_[keys.Text(0)].insert(keys.Text(1));
    if (keys.Integer(2) != 0) {
      updated_children_[keys.Text(0)].insert(keys.Text(1));
    }
  }
}

const StoredTrigger* SideEffects::FindTrigger(const std::string& name) const {
  const auto found = triggers_.find(name);
  return found == triggers_.end() ? nullptr : &found->second;
}

SideEffects::Overtaking SideEffects::OvertakingOf(const std::string& table,
                                                  std::int64_t rank) const {
  Overtaking worst = Overtaking::kNone;
  const auto triggers = after_triggers_.find(LowerCase(table));
  if (triggers == after_triggers_.end()) {
    return worst;
  }
  for (const AfterTrigger& trigger : triggers->second) {
    if (trigger.rank > rank) {
      const bool harms = trigger.cuts_short || Reaches(trigger.writes, triggers->first);
      worst = std::max(worst, harms ? Overtaking::kHarmful : Overtaking::kHarmless);
    }
  }
  return worst;
}

SideEffects::Returns SideEffects::ReturnsTo(const std::string& table) const {
  const std::string name = LowerCase(table);
  const auto returns_from = [&](const std::map<std::string, Names>& first_steps) {
    const auto steps = first_steps.find(name);
    return steps != first_steps.end() && Reaches(steps->second, name);
  };
  return {returns_from(updated_children_),
          upserted_.contains(name) && returns_from(written_before_)};
}

void SideEffects::NoteApplicationTrigger(const StoredTrigger& trigger) {
  const std::vector<sql::SqlToken> tokens = StoredTokens(trigger.sql);
  const auto has = [&](std::string_view word) {
    return std::ranges::any_of(tokens, [&](const auto& token) { return token.Is(word); });
  };
  const Names writes = TablesWritten(tokens);
  const std::string table = LowerCase(trigger.table);
  writes_[table].insert(writes.begin(), writes.end());
  if (has("after")) {
    after_triggers_[table].push_back(
        {trigger.rank, writes, has("fail") || (has("raise") && has("ignore"))});
  } else {
    written_before_[table].insert(writes.begin(), writes.end());
  }
  if (has("conflict") || has("ignore")) {
    upserted_.insert(writes.begin(), writes.end());
  }
}

bool SideEffects::Reaches(Names from, const std::string& table) const {
  Names seen;
  while (!from.empty() && !from.contains(table)) {
    const auto next = writes_.find(*from.begin());
    from.erase(from.begin());
    if (next != writes_.end() && seen.insert(next->first).second) {
      from.insert(next->second.begin(), next->second.end());
    }
  }
  return !from.empty();
}

}  // namespace trailgate::sqlite
