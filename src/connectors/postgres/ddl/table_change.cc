#include "connectors/postgres/ddl/table_change.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>
#include <utility>

#include "connectors/postgres/table_directory.h"

namespace trailgate::postgres {
namespace {

using PartsByKey = std::map<std::tuple<std::int64_t, std::string, Oid>, CatalogPart>;
using PartsByOwner = std::map<std::int64_t, std::vector<const CatalogPart*>>;

void PutSide(const CatalogPart& part, TableTree::Side side, std::int64_t owner, PartsByKey& parts) {
  if (!(part.*side).empty()) {
    const CatalogPart blank{.owner = owner, .kind = part.kind, .id = part.id};
    parts.try_emplace({owner, part.kind, part.id}, blank).first->second.*side = part.*side;
  }
}

// A partition that is selected without its table is a table of its own, with that table's columns
// and constraints. If it has just been attached or detached, those are the same on both sides.
void BorrowFromRoot(const TableTree& tree, const PartsByOwner& owned, std::int64_t subject,
                    PartsByKey& parts) {
  const auto before = tree.Lineage(subject, &CatalogPart::before);
  const auto after = tree.Lineage(subject, &CatalogPart::after);
  const auto is_shared = [](const CatalogPart& part) {
    return part.kind == "column" || part.kind == "check" || part.kind == "key";
  };
  const CatalogPart& table = parts.at({subject, "table", 0});
  if (table.Stays() && before.back() != after.back()) {
    std::erase_if(parts, [&](const auto& entry) { return is_shared(entry.second); });
    return;
  }
  const std::int64_t root = (table.after.empty() ? before : after).back()->owner;
  if (root == subject || table.after.empty()) {
    return;
  }
  for (const CatalogPart* const original : owned.at(root)) {
    CatalogPart part = *original;
    part.before.erase("sequence_id");
    part.after.erase("sequence_id");
    part.before.erase("identity");
    part.after.erase("identity");
    if (is_shared(part) && table.Stays()) {
      PutSide(part, &CatalogPart::before, subject, parts);
    }
    if (is_shared(part)) {
      PutSide(part, &CatalogPart::after, subject, parts);
    }
  }
}

bool HaveSameDefinition(const Fields& before, const Fields& after) {
  const CatalogPart pair{.before = before, .after = after};
  return std::ranges::none_of(std::array{"sql", "head", "tail", "confrelid", "indisunique"},
                              [&](const char* field) { return pair.Changes(field); });
}

bool MustBeMadeAnew(const CatalogPart& part) {
  const bool was_constraint = part.Before().Id("constraint_id") != 0;
  const auto is_enforced = [](const ResultRow& key) {
    return key.Text("tail").find(" NOT ENFORCED") == std::string::npos;
  };
  return (part.Stays() && is_enforced(part.Before()) != is_enforced(part.After())) ||
         part.Changes("condeferrable") || part.Changes("condeferred") ||
         (part.Stays() && was_constraint != (part.After().Id("constraint_id") != 0));
}

// REINDEX CONCURRENTLY gives an index a new OID. Before version 17 it fires no trigger, so the
// table's next change, which may rename the index or its columns, shows one gone and one come.
void PairRebuiltIndexes(PartsByKey& parts) {
  std::vector<CatalogPart*> removed;
  for (auto& [key, part] : parts) {
    if (part.kind == "index" && part.IsRemoved()) {
      removed.push_back(&part);
    }
  }
  for (CatalogPart& part : std::views::values(parts)) {
    const auto old = std::ranges::find_if(removed, [&](const CatalogPart* gone) {
      const Oid constraint = gone->Before().Id("constraint_id");
      return gone->owner == part.owner && part.kind == "index" && part.IsAdded() &&
             constraint == part.After().Id("constraint_id") &&
             (constraint != 0 || HaveSameDefinition(gone->before, part.after));
    });
    if (old != removed.end()) {
      part.before = std::exchange((*old)->before, {});
      removed.erase(old);
    }
  }
}

// Retyping a column gives new OIDs to its indexes and constraints.
std::vector<CatalogPart> PairedByName(PartsByKey& parts) {
  std::map<std::tuple<std::int64_t, std::string, std::string>, CatalogPart*> removed;
  const auto is_named = [](const CatalogPart& part) {
    return part.kind == "index" || part.kind == "check" || part.kind == "key";
  };
  for (auto& [key, part] : parts) {
    if (is_named(part) && part.IsRemoved()) {
      removed[{part.owner, part.kind, part.Before().Text(NameField(part))}] = &part;
    }
  }
  for (auto& [key, part] : parts) {
    const auto old = removed.find({part.owner, part.kind, part.After().Text(NameField(part))});
    if (part.IsAdded() && old != removed.end() &&
        HaveSameDefinition(old->second->before, part.after)) {
      part.before = std::exchange(old->second->before, {});
    }
  }
  PairRebuiltIndexes(parts);
  std::vector<CatalogPart> paired;
  for (auto& [key, part] : parts) {
    if (MustBeMadeAnew(part)) {
      paired.push_back({part.owner, part.kind, part.id, std::exchange(part.before, {}), {}});
    }
    if (!part.before.empty() || !part.after.empty()) {
      paired.push_back(std::move(part));
    }
  }
  return paired;
}

// Before version 18, only the heirs' columns show that SET NOT NULL has spared them.
void NoteSparedHeirs(const SchemaEvent& event, const PartsByOwner& owned, PartsByKey& parts) {
  for (auto& [key, column] : parts) {
    const ResultRow now = column.After();
    if (!column.Changes("not_null") || !now.Flag("not_null") ||
        !now.Text("not_null_name").empty()) {
      continue;
    }
    const auto is_spared = [&](const CatalogPart* part) {
      return part->kind == "column" && part->After().Text("attname") == now.Text("attname") &&
             !part->After().Flag("not_null");
    };
    for (const CatalogPart* const link : event.All("parent")) {
      if (link->id == column.owner && !link->after.empty() &&
          std::ranges::any_of(owned.at(link->owner), is_spared)) {
        column.after["not_null_alone"] = "t";
      }
    }
  }
}

}  // namespace

const CatalogPart& TableChange::Table() const {
  const std::vector<const CatalogPart*> own = Own("table");
  if (own.empty()) {
    throw Error(ErrorCode::kDamaged, "the description of a schema change lacks its table");
  }
  return *own.front();
}

std::vector<const CatalogPart*> TableChange::Own(std::string_view kind) const {
  std::vector<const CatalogPart*> found = All(kind);
  std::erase_if(found, [subject = Subject()](const auto* part) { return part->owner != subject; });
  return found;
}

std::vector<const CatalogPart*> TableChange::Partitions() const {
  std::vector<const CatalogPart*> found = All("table");
  std::erase_if(found, [subject = Subject()](const auto* part) { return part->owner == subject; });
  return found;
}

Oid TableChange::RewriteReasons() const {
  Oid reasons = 0;
  for (const CatalogPart* const rewrite : All("rewrite")) {
    reasons |= rewrite->id;
  }
  return reasons;
}

TableTree::TableTree(const SchemaEvent& event, const TableSelection& selection)
    : selection_(selection) {
  for (const CatalogPart* const table : event.All("table")) {
    tables_[table->owner] = table;
  }
}

std::vector<const CatalogPart*> TableTree::Lineage(std::int64_t table, Side side) const {
  std::vector<const CatalogPart*> lineage;
  auto member = tables_.find(table);
  while (member != tables_.end() && !(member->second->*side).empty() &&
         lineage.size() < tables_.size()) {
    lineage.push_back(member->second);
    member = tables_.find(ResultRow(member->second->*side).Integer("parent_id"));
  }
  return lineage;
}

const CatalogPart* TableTree::Carrier(std::int64_t table, Side side) const {
  const std::vector<const CatalogPart*> lineage = Lineage(table, side);
  const CatalogPart* carrier = lineage.empty() ? nullptr : lineage.back();
  for (const CatalogPart* const member : lineage) {
    if (selection_.Find(ListedAs(NameIn(member->*side))) != nullptr) {
      carrier = member;
    }
  }
  return carrier;
}

std::vector<TableChange> SplitByTable(const SchemaEvent& event, const TableTree& tree) {
  PartsByOwner owned;
  for (const CatalogPart& part : event.parts) {
    owned[part.owner].push_back(&part);
  }
  std::map<std::int64_t, PartsByKey> subjects;
  for (const auto& [owner, parts] : owned) {
    for (const TableTree::Side side : {&CatalogPart::before, &CatalogPart::after}) {
      const CatalogPart* const carrier = tree.Carrier(owner, side);
      if (carrier == nullptr) {
        continue;
      }
      for (const CatalogPart* const part : parts) {
        PutSide(*part, side, owner, subjects[carrier->owner]);
      }
    }
  }
  std::vector<TableChange> changes;
  changes.reserve(subjects.size());
  for (auto& [subject, parts] : subjects) {
    BorrowFromRoot(tree, owned, subject, parts);
    NoteSparedHeirs(event, owned, parts);
    changes.push_back({{.facts = {{"subject", std::to_string(subject)},
                                  {"version", event.Facts().Text("version")}},
                        .parts = PairedByName(parts)}});
  }
  return changes;
}

const char* NameField(const CatalogPart& part) {
  if (part.kind == "column") {
    return "attname";
  }
  return part.kind == "check" || part.kind == "key" ? "conname" : "relname";
}

bool IsRetyped(const CatalogPart& column) {
  return column.Changes("atttypid") || column.Changes("atttypmod") ||
         column.Changes("attcollation");
}

bool RedefinesNotNull(const CatalogPart& column) {
  return (column.Changes("not_null_name") || column.Changes("not_null_alone")) &&
         column.Before().Flag("not_null") && column.After().Flag("not_null");
}

bool HasNewDefault(const CatalogPart& column) {
  return column.Changes("default_id") && column.Changes("expression");
}

}  // namespace trailgate::postgres
