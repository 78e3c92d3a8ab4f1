#include "connectors/postgres/schema/prerequisite.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <set>

namespace trailgate::postgres {

void AddMakeableNeeds(const Clause& clause, Needs& needs) {
  std::ranges::copy_if(clause.needs, std::back_inserter(needs), &Prerequisite::CanBeMade);
}

Needs InDependencyOrder(const Needs& needs) {
  struct Visit {
    std::shared_ptr<const Prerequisite> object;
    bool is_ready = false;
  };
  std::vector<Visit> stack;
  const auto push = [&](const Needs& objects) {
    for (const auto& object : std::views::reverse(objects)) {
      stack.push_back({.object = object});
    }
  };
  push(needs);
  Needs ordered;
  std::set<const Prerequisite*> seen;
  while (!stack.empty()) {
    const Visit visit = std::move(stack.back());
    stack.pop_back();
    if (visit.is_ready) {
      ordered.push_back(visit.object);
    } else if (seen.insert(visit.object.get()).second) {
      stack.push_back({.object = visit.object, .is_ready = true});
      Needs own = visit.object->needs;
      for (const Clause& clause : visit.object->clauses) {
        AddMakeableNeeds(clause, own);
      }
      push(own);
    }
  }
  return ordered;
}

}  // namespace trailgate::postgres
