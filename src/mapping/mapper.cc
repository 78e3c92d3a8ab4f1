#include "mapping/mapper.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "mapping/describe_map.h"
#include "mapping/publishing.h"
#include "mapping/routing.h"
#include "mapping/scrutiny.h"
#include "mapping/target_names.h"

namespace trailgate {

constexpr std::size_t kFewestDescribedTogether = 2;

Mapper::Mapper(const RuleContext& context, std::span<const GroupSettings> rivals, Catalog& catalog)
    : context_(context), settings_(context.settings), rivals_(rivals), catalog_(catalog) {}

void Mapper::CheckNamedTargets() {
  const auto check = [&](const TableRule& rule) {
    if (Publishes() && !rule.lookups.empty()) {
      throw Error(ErrorCode::kNotSupported, "SQLEXEC needs a database as the target",
                  "look the value up in the Extract, and pass it on with COLMAP or TOKENS",
                  rule.source.where);
    }
    if (!Publishes() && rule.target && !HasWildcard(*rule.target)) {
      std::ignore = FindTarget(*rule.target);
    }
  };
  DescribeTogether(NamedTargets());
  for (const TableRule& rule : settings_.rules) {
    if (rule.target && !IsInUse(*rule.target)) {
      continue;
    }
    check(rule);
    if (rule.exception_map != nullptr) {
      check(*rule.exception_map);
    }
  }
}

// One that is missing or ambiguous is left out, so that faults are reported in the file's order.
std::set<TableName> Mapper::NamedTargets() {
  std::set<TableName> targets;
  for (const TableRule& rule : settings_.rules) {
    if (Publishes() || !rule.target || HasWildcard(*rule.target) || !IsInUse(*rule.target)) {
      continue;
    }
    ListIfUnlisted();
    const std::optional<TableName> target = FindListed(*rule.target, settings_.match_names_exactly);
    if (target && !targets_.contains(*target)) {
      targets.insert(*target);
    }
  }
  return targets;
}

void Mapper::ListIfUnlisted() {
  if (listed_.empty()) {
    SetListed(catalog_.ListTables());
  }
}

void Mapper::CheckAhead(const TableSchema& source) {
  ListIfUnlisted();
  bool has_work = false;
  for (const TableRule& rule : settings_.rules) {
    if (!settings_.exclusions.Admit(rule.source, source.table)) {
      continue;
    }
    if (!Publishes() && rule.target && !FindListed(WantedBy(rule, source.table.name), false)) {
      return;
    }
    has_work = has_work || !IsPlain(rule);
  }
  if (!has_work) {
    return;
  }
  for (const BoundMap& bound : Resolve(source)) {
    std::optional<Error> error = bound.map.ForeseenError();
    if (!error && bound.exceptions != nullptr) {
      error = bound.exceptions->map.ForeseenError();
    }
    if (error) {
      throw Error(*error);
    }
  }
}

void Mapper::ReadAhead(const TableSchema& source, std::span<const Record> records) {
  if (Publishes() || read_ahead_.contains(&source)) {
    return;
  }
  ListIfUnlisted();
  std::set<TableName> wanted;
  for (const Record& record : records) {
    const auto* const row = std::get_if<RowRecord>(&record);
    if (row != nullptr && read_ahead_.insert(row->schema).second) {
      AddUndescribedTargets(row->schema->table, wanted);
    }
  }
  DescribeTogether(wanted);
}

void Mapper::ReadAhead(const Definitions& sources) {
  if (Publishes()) {
    return;
  }
  ListIfUnlisted();
  std::set<TableName> wanted;
  for (const auto& source : sources) {
    AddUndescribedTargets(source->table, wanted);
  }
  DescribeTogether(wanted);
}

void Mapper::DescribeTogether(const std::set<TableName>& targets) {
  if (targets.size() < kFewestDescribedTogether) {
    return;
  }
  for (const auto& table : catalog_.DescribeTogether(std::vector(targets.begin(), targets.end()))) {
    targets_[table->name] = table;
  }
}

// One that is missing, ambiguous or still to be loaded is left until its rows need it.
void Mapper::AddUndescribedTargets(const ListedTable& source, std::set<TableName>& targets) {
  for (const TableRule& rule : settings_.rules) {
    if (!rule.target || !settings_.exclusions.Admit(rule.source, source)) {
      continue;
    }
    const std::optional<TableName> target =
        FindListed(TargetNameFor(*rule.target, source.name), settings_.match_names_exactly);
    if (target && !targets_.contains(*target) && cut_offs_.Of({source.name, *target}) < reached_) {
      targets.insert(*target);
    }
  }
}

std::deque<BoundMap>& Mapper::MapsFor(const TableSchema& source) {
  auto found = resolved_.find(&source);
  if (found == resolved_.end()) {
    found = resolved_.emplace(&source, Resolved{source.shared_from_this(), Resolve(source)}).first;
    versions_.emplace(source.table.name, &source);
  }
  return found->second.maps;
}

std::vector<Mapper::Flow> Mapper::FlowsOf(const ListedTable& source) {
  const auto target_of = [&](const TableRule& rule) { return NameOfTarget(rule, source.name); };
  std::vector<Flow> flows;
  SilentLog silent;
  for (const Route& route : RoutesFor(settings_, source, target_of, silent)) {
    if (!route.only_events) {
      flows.push_back({route, cut_offs_.Of({source.name, route.target}), IsMirror(route, source)});
    }
  }
  return flows;
}

// It is asked for each of a table's partitions, and has to go through them all.
bool Mapper::IsMirror(const Route& route, const ListedTable& source) {
  const auto [known, is_new] = mirrors_.try_emplace({route.rule, source.name, route.target});
  if (is_new) {
    known->second =
        WhyNotAMirror(settings_, rivals_, route, source, Overlapping(route.target)).empty();
  }
  return known->second;
}

std::vector<OverlappingTable> Mapper::Overlapping(const TableName& target) const {
  if (!partitions_) {
    partitions_.emplace(listed_);
  }
  std::vector<OverlappingTable> tables;
  for (TableName& name : partitions_->Overlapping(target)) {
    tables.push_back({std::move(name)});
  }
  return tables;
}

std::shared_ptr<const TargetTable> Mapper::TargetOf(const TableRule& rule,
                                                    const TableName& source) {
  return FindTarget(WantedBy(rule, source));
}

bool Mapper::HasTarget(const TableName& name) {
  DoubtListing();
  return HadTargetLately(name);
}

bool Mapper::HadTargetLately(const TableName& name) {
  if (!is_listing_recent_) {
    SetListed(catalog_.ListTables());
  }
  const auto alike = namesakes_.find(LowerCase(name.name));
  return alike != namesakes_.end() &&
         std::ranges::count(alike->second, name, &ListedTable::name) != 0;
}

ListedTable Mapper::Listed(const TableName& name) const {
  const auto shares_schema = [&](const ListedTable& table) {
    return table.name.schema == name.schema && table.in_default_schema;
  };
  return {name, name.schema.empty() || std::ranges::any_of(listed_, shares_schema)};
}

bool Mapper::HasChanged(const TableSchema& source) const {
  if (resolved_.contains(&source)) {
    return false;
  }
  // Partitions share a name, and may order the same columns differently.
  const auto is_same = [](const Column& left, const Column& right) {
    return left.name == right.name && left.type == right.type;
  };
  const auto [first, end] = versions_.equal_range(source.table.name);
  return std::any_of(first, end, [&](const auto& entry) {
    return !std::ranges::is_permutation(entry.second->columns, source.columns, is_same);
  });
}

bool Mapper::Reach(Csn csn) {
  reached_ = csn;
  return csn > unfit_until_;
}

bool Mapper::FollowsTruncate(const TableMap& map, const ListedTable& source) const {
  const TableName& target = map.Layout().table->name;
  std::vector<OverlappingTable> overlapping = Overlapping(target);
  if (!overlapping.empty()) {
    std::set<TableName> fed = fed_earlier_ ? fed_earlier_() : std::set<TableName>();
    for (const TablePair& pair : std::views::keys(cut_offs_.pairs)) {
      fed.insert(pair.target);
    }
    for (OverlappingTable& table : overlapping) {
      table.is_fed = fed.contains(table.name);
    }
  }
  return trailgate::FollowsTruncate(settings_, rivals_, {&map.Rule(), target}, source, overlapping);
}

void Mapper::OverrideCollisions(std::vector<CollisionOverride> overrides) {
  overrides_ = std::move(overrides);
  Forget();
}

void Mapper::Forget() {
  unfit_until_ = CutOffs::kEverything;
  resolved_.clear();
  versions_.clear();
  layouts_.clear();
  targets_.clear();
  mirrors_.clear();
  if (!is_listing_recent_) {
    SetListed({});
  }
}

void Mapper::SetListed(std::vector<ListedTable> tables) {
  listed_ = std::move(tables);
  is_listing_recent_ = !listed_.empty();
  partitions_.reset();
  namesakes_.clear();
  for (const ListedTable& table : listed_) {
    namesakes_[LowerCase(table.name.name)].push_back(table);
  }
}

std::optional<TableName> Mapper::FindListed(const TablePattern& name, bool exactly) const {
  const auto alike = namesakes_.find(LowerCase(name.table.text));
  return alike == namesakes_.end() ? std::nullopt : FindTable(name, alike->second, exactly);
}

std::deque<BoundMap> Mapper::Resolve(const TableSchema& source) {
  const auto target_of = [&](const TableRule& rule) {
    return NameOfTarget(rule, source.table.name);
  };
  std::deque<BoundMap> maps;
  const std::vector<Route> routes = RoutesFor(settings_, source.table, target_of, context_.log);
  for (const Route& route : routes) {
    if (route.only_events) {
      maps.emplace_back(context_, *route.rule, source, nullptr);
      continue;
    }
    const Csn cut_off = cut_offs_.Of({source.table.name, route.target});
    if (cut_off == CutOffs::kEverything || !Bind(*route.rule, source, cut_off, maps)) {
      continue;
    }
    BoundMap& bound = maps.back();
    bound.cut_off = cut_off;
    const auto shares_target = [&](const Route& other) {
      return &other != &route && !other.only_events && other.target == route.target;
    };
    bound.shares_target = std::ranges::any_of(routes, shares_target);
    if (bound.shares_target || RivalMaps(source.table, route.target)) {
      bound.map.ShareTarget();
    }
    Complete(bound);
  }
  if (routes.empty()) {
    context_.log.Info(
        fmt::format("No MAP takes {}; its changes are passed over.", ToString(source.table.name)));
  }
  return maps;
}

bool Mapper::Bind(const TableRule& rule, const TableSchema& source, Csn cut_off,
                  std::deque<BoundMap>& maps) try {
  maps.emplace_back(context_, rule, source, TargetFor(rule, source));
  return true;
} catch (const Error& error) {
  const bool is_misfit = error.Code() == ErrorCode::kNotFound ||
                         error.Code() == ErrorCode::kInvalidInput ||
                         error.Code() == ErrorCode::kNotSupported;
  if (!is_misfit || cut_off == 0 || reached_ > cut_off) {
    throw;
  }
  unfit_until_ = std::min(unfit_until_, cut_off);
  return false;
}

std::shared_ptr<const TargetTable> Mapper::TargetFor(const TableRule& rule,
                                                     const TableSchema& source) {
  const TableName& name = source.table.name;
  return Publishes() ? TableToPublish(rule, source, NameOfTarget(rule, name))
                     : TargetOf(rule, name);
}

void Mapper::AddEncoder(BoundMap& bound) {
  if (Publisher* const publisher = catalog_.AsPublisher()) {
    bound.encoder = publisher->EncoderFor(DescribePublished(bound.map));
  }
}

void Mapper::Complete(BoundMap& bound) {
  AddEncoder(bound);
  TableMap& map = bound.map;
  bound.handles_collisions = HandlesCollisions(map.Rule(), map.Layout().table->name);
  ShareLayout(map, bound.handles_collisions);
  ReportDropped(map, context_.log);
  if (const TableRule* const rule = map.Rule().exception_map.get()) {
    bound.exceptions =
        std::make_unique<BoundMap>(context_, *rule, map.Source(), TargetFor(*rule, map.Source()));
    AddEncoder(*bound.exceptions);
    ShareLayout(bound.exceptions->map, false);
  }
}

bool Mapper::HandlesCollisions(const TableRule& rule, const TableName& target) const {
  bool handles = rule.toggles.handle_collisions;
  for (const CollisionOverride& sent : overrides_) {
    const auto listed = std::ranges::find(listed_, target, &ListedTable::name);
    if (listed != listed_.end() && Matches(sent.targets, *listed)) {
      handles = sent.handle;
    }
  }
  return handles;
}

bool Mapper::RivalMaps(const ListedTable& source, const TableName& target) const {
  const auto does_the_same = [&](const TableRule& rule) {
    if (!rule.target || !Matches(rule.source, source)) {
      return false;
    }
    const TablePattern name = TargetNameFor(*rule.target, source.name);
    return Publishes() ? TableName{Folded(name.schema), Folded(name.table)} == target
                       : FindListed(name, false) == target;
  };
  return std::ranges::any_of(rivals_, [&](const GroupSettings& rival) {
    return std::ranges::any_of(rival.rules, does_the_same);
  });
}

std::optional<TableName> Mapper::LookUp(const TablePattern& name) {
  std::optional<TableName> found = FindListed(name, settings_.match_names_exactly);
  if (!found) {
    SetListed(catalog_.ListTables());
    found = FindListed(name, settings_.match_names_exactly);
  }
  return found;
}

TablePattern Mapper::WantedBy(const TableRule& rule, const TableName& source) {
  return TargetNameFor(rule, source,
                       [&](const TablePattern& name) { return Publishes() || LookUp(name); });
}

// A table that has yet to be loaded may not exist.
TableName Mapper::NameOfTarget(const TableRule& rule, const TableName& source) {
  const TablePattern name = WantedBy(rule, source);
  const std::optional<TableName> found = LookUp(name);
  return found ? *found : catalog_.NameToMake(name);
}

// Whether any changes may be applied to a table of that name.
bool Mapper::IsInUse(const TablePattern& target) const {
  bool is_listed = false;
  for (const auto& [pair, cut_off] : cut_offs_.pairs) {
    if (EqualsIgnoreCase(pair.target.name, target.table.text) &&
        (pair.target.schema.empty() || target.schema.text.empty() ||
         EqualsIgnoreCase(pair.target.schema, target.schema.text))) {
      is_listed = true;
      if (cut_off != CutOffs::kEverything) {
        return true;
      }
    }
  }
  return !is_listed && cut_offs_.others != CutOffs::kEverything;
}

std::shared_ptr<const TargetTable> Mapper::FindTarget(const TablePattern& name) {
  const std::optional<TableName> found = LookUp(name);
  if (!found) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("the target has no table {}",
                            ToString(TableName{name.schema.text, name.table.text})),
                "create it there, correct the TARGET, or leave its source out with MAPEXCLUDE",
                name.where);
  }
  std::shared_ptr<const TargetTable>& table = targets_[*found];
  if (table == nullptr) {
    table = catalog_.DescribeTable(*found);
  }
  return table;
}

void Mapper::ShareLayout(TableMap& map, bool handles_collisions) {
  RowLayout layout = map.Layout();
  layout.scrutiny = ScrutinyOf(map, handles_collisions);
  std::deque<RowLayout>& known = layouts_[layout.table->name];
  const auto same = std::ranges::find(known, layout);
  map.ShareLayout(same != known.end() ? *same : known.emplace_back(std::move(layout)));
}

}  // namespace trailgate
