#include "mapping/ddl_rules.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "mapping/statement_text.h"

namespace trailgate {
namespace {

// Tries clauses on one change.
class DdlJudge {
 public:
  explicit DdlJudge(const DdlSubject& subject) : subject_(subject), text_(subject.ddl) {}

  // For the DDL parameter, which takes an unmapped table only where a clause says UNMAPPED.
  [[nodiscard]] std::vector<const DdlClause*> Deciding(const DdlFilter& filter) const {
    std::vector<const DdlClause*> includes;
    std::vector<const DdlClause*> excludes;
    for (const DdlClause& clause : filter) {
      const bool reaches =
          subject_.is_mapped || !clause.includes || clause.scope == DdlClause::Scope::kUnmapped;
      if (reaches && Meets(clause)) {
        (clause.includes ? includes : excludes).push_back(&clause);
      }
    }
    return includes.empty() || excludes.empty() ? includes : excludes;
  }

  // For DDLERROR and DDLSUBST, which need no INCLUDE.
  [[nodiscard]] bool Passes(const DdlFilter& filter) const {
    bool is_included = std::ranges::none_of(filter, &DdlClause::includes);
    for (const DdlClause& clause : filter) {
      if (!Meets(clause)) {
        continue;
      }
      if (!clause.includes) {
        return false;
      }
      is_included = true;
    }
    return is_included;
  }

 private:
  [[nodiscard]] bool Meets(const DdlClause& clause) const {
    using enum DdlClause::Scope;
    const Ddl& ddl = subject_.ddl;
    const auto passes = [&](const DdlClause::TextTest& test) { return text_.Passes(test); };
    return (clause.scope == kAll || clause.scope == (subject_.is_mapped ? kMapped : kUnmapped)) &&
           (clause.operation.empty() || clause.operation == ddl.operation) &&
           (clause.object_type.empty() || clause.object_type == ddl.object_type) &&
           (!clause.table || IsNamedBy(*clause.table)) && std::ranges::all_of(clause.texts, passes);
  }

  [[nodiscard]] bool IsNamedBy(const TablePattern& pattern) const {
    // OBJNAME * is every table, and not only those of the default schema.
    const auto matches = [&](const ListedTable& table) {
      return Matches(pattern, {table.name, true, table.shadowed});
    };
    return matches(subject_.table) || (subject_.new_name && matches(*subject_.new_name));
  }

  const DdlSubject& subject_;
  StatementText text_;
};

void ReplaceInAnyCase(const DdlSubstitution& substitution, std::string& sql) {
  const std::string folded = LowerCase(sql);
  const std::string sought = LowerCase(substitution.sought);
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = folded.find(sought); at != std::string::npos;
       at = folded.find(sought, done)) {
    result.append(sql, done, at - done).append(substitution.replacement);
    done = at + sought.size();
  }
  sql = result.append(sql, done);
}

}  // namespace

bool TakesDdl(const GroupSettings& settings, const DdlSubject& subject) {
  if (!FiltersDdl(settings)) {
    return settings.kind == GroupKind::kReplicat && subject.is_mapped;
  }
  const std::vector<const DdlClause*> deciding = DdlJudge(subject).Deciding(settings.ddl->filter);
  return !deciding.empty() && deciding.front()->includes;
}

std::vector<const EventActions*> ActionsForDdl(const GroupSettings& settings,
                                               const DdlSubject& subject) {
  std::vector<const EventActions*> actions;
  if (FiltersDdl(settings)) {
    for (const DdlClause* const clause : DdlJudge(subject).Deciding(settings.ddl->filter)) {
      if (const std::optional<EventActions>& events = clause->events) {
        actions.push_back(&*events);
      }
    }
  }
  return actions;
}

std::vector<const EventActions*> ActionsForDdl(const GroupSettings& settings) {
  std::vector<const EventActions*> actions;
  if (FiltersDdl(settings)) {
    for (const DdlClause& clause : settings.ddl->filter) {
      if (clause.events) {
        actions.push_back(&*clause.events);
      }
    }
  }
  return actions;
}

bool FiltersDdl(const GroupSettings& settings) {
  return settings.ddl != nullptr && !settings.ddl->filter.empty();
}

void SubstituteDdl(const GroupSettings& settings, const DdlSubject& subject, std::string& sql) {
  if (settings.ddl == nullptr) {
    return;
  }
  const DdlJudge judge(subject);
  for (const DdlSubstitution& substitution : settings.ddl->substitutions) {
    if (judge.Passes(substitution.filter)) {
      ReplaceInAnyCase(substitution, sql);
    }
  }
}

bool ReportsDdl(const GroupSettings& settings) {
  return settings.ddl != nullptr && settings.ddl->reports;
}

DdlResponse RespondToDdl(const GroupSettings& settings, const DdlSubject& subject,
                         const Refusal& refusal) {
  if (settings.ddl == nullptr) {
    return {};
  }
  const DdlJudge judge(subject);
  for (const bool by_default : {false, true}) {
    for (const DdlErrorRule& rule : settings.ddl->errors) {
      const bool names_it =
          by_default ? rule.is_default : std::ranges::count(rule.states, refusal.sql_state) > 0;
      if (names_it && judge.Passes(rule.filter)) {
        return {rule.action, rule.retries, rule.retry_delay.value_or(std::chrono::seconds(0))};
      }
    }
  }
  return {};
}

}  // namespace trailgate
