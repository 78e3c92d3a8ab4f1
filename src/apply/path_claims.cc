#include "apply/path_claims.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "home/source_sites.h"
#include "mapping/origin_filter.h"

namespace trailgate {
namespace {

constexpr std::string_view kSiteNote = "site ";
constexpr std::string_view kPathNote = "path ";

// A path's body is the Replicat's name, a blank and the journey, whose sites have no start times.
std::string_view HolderOf(const PathNote& note) {
  return std::string_view(note.body).substr(0, note.body.find(' '));
}

std::vector<Journey::Stop> StopsIn(std::string_view body) {
  return ParseJourney(body.substr(std::min(body.size(), body.find(' ')))).stops;
}

// A Replicat that shares another's path, as under @RANGE, notes that too. It need then not compare
// sites again, which a failover renames.
std::string NameOfShare(const PathNote& note) {
  return fmt::format("{} {}", note.name, note.owner);
}

}  // namespace

void PathClaims::Open(Target& target, const GroupSettings& settings, Log& log) try {
  captured_here_ = SourceSitesAt(settings.database);
  const std::optional<std::vector<PathNote>> notes = target.OpenNotes(key_);
  if (!notes) {
    return;
  }
  Learn(target, *notes, settings);
  if (!former_sites_.contains(site_)) {
    target.AddNote(key_,
                   {fmt::format("{}{} {}", kSiteNote, site_, key_.group_id), key_.group_id, site_});
  }
  is_open_ = true;
} catch (const Error& error) {
  if (error.Code() != ErrorCode::kPermissionDenied) {
    throw;
  }
  log.Info(fmt::format("A second path to this target would not be noticed, as it {}. Remedy: {}.",
                       error.Cause(), error.Remedy()));
}

void PathClaims::Learn(Target& target, const std::vector<PathNote>& notes,
                       const GroupSettings& settings) {
  const bool chooses = std::ranges::any_of(settings.rules, [&](const TableRule& rule) {
    return rule.toggles.replicates == ReplicatePolicy::kGet || ChoosesByOrigin(settings, rule);
  });
  for (const PathNote& note : notes) {
    if (note.owner != key_.group_id) {
      continue;
    }
    if (note.name.starts_with(kSiteNote)) {
      former_sites_.insert(note.body);
    } else if (chooses && StopsIn(note.body).size() > 1) {
      // It may no longer bring those changes. If it does, it claims their path again.
      target.DeleteNote(key_, note.name);
    } else {
      own_[note.name] = note.body;
    }
  }
}

// Start times prove nothing by their order: a copy and its original may both have been restarted.
PathClaims::Where PathClaims::Locate(const std::string& site) const {
  if (site.empty()) {
    return Where::kElsewhere;
  }
  if (site == site_ || former_sites_.contains(site)) {
    return Where::kHere;
  }
  if (LastingPartOf(site) != LastingPartOf(site_)) {
    return Where::kElsewhere;
  }
  return captured_here_.contains(site) ? Where::kHere : Where::kHereOrInCopy;
}

std::optional<PathNote> PathClaims::NoteFor(Journey journey, const TableName& target) const {
  if (!is_open_ || journey.stops.front().site.empty()) {
    return std::nullopt;
  }
  for (Journey::Stop& stop : journey.stops) {
    stop.site = std::string(LastingPartOf(stop.site));
  }
  const std::string ends = ToText({.stops = {journey.stops.front(), {.table = target}}});
  PathNote note{fmt::format("{}{:016x}", kPathNote, XXH3_64bits(ends.data(), ends.size())),
                key_.group_id,
                fmt::format("{} {}", key_.group_name, ToText({.stops = journey.stops}))};
  const auto own = own_.find(note.name);
  if (own != own_.end() && own->second == note.body) {
    return std::nullopt;
  }
  return note;
}

void PathClaims::Settle(Target& connection, const PathNote& note, const PathNote& held,
                        const TableName& target) const {
  if (!AreOnePath(held, note)) {
    throw SecondPath(held, note, target);
  }
  if (held.owner != note.owner && !own_.contains(NameOfShare(note))) {
    connection.AddNote(key_, {NameOfShare(note), note.owner, note.body});
  }
}

std::string PathClaims::NameOfWayBack(const TableName& source, WayBack way_back) const {
  const std::string table = ToString(source);
  return fmt::format("{} {:016x} {}", way_back == WayBack::kMesh ? "mesh" : "pair",
                     XXH3_64bits(table.data(), table.size()), key_.group_id);
}

WayBack PathClaims::WayBackOf(const TableName& source) const {
  const auto [known, is_new] = ways_back_.try_emplace(source, WayBack::kPossible);
  for (const WayBack way_back : {WayBack::kPair, WayBack::kMesh}) {
    if (is_new && own_.contains(NameOfWayBack(source, way_back))) {
      known->second = way_back;
    }
  }
  return known->second;
}

std::optional<PathNote> PathClaims::LearnWayBack(const TableName& source, WayBack shown) {
  const WayBack known = WayBackOf(source);
  ways_back_[source] = std::max(known, shown);
  PathNote note{NameOfWayBack(source, shown), key_.group_id, key_.group_name};
  return is_open_ && !own_.contains(note.name) ? std::optional(std::move(note)) : std::nullopt;
}

// Paths that have parted and met again earlier are for the Replicat there to judge. A table on the
// way may have been renamed, so its name counts only where it stands for the database.
bool PathClaims::AreOnePath(const PathNote& held, const PathNote& note) const {
  const std::vector<Journey::Stop> theirs = StopsIn(held.body);
  if (theirs.empty()) {
    return true;
  }
  const Journey::Stop last = StopsIn(note.body).back();
  const bool was_accepted = held.owner == note.owner || own_.contains(NameOfShare(note));
  if (!was_accepted && theirs.back().site != last.site) {
    return false;
  }
  return last.site == LastingPartOf(site_) ? theirs.back().table == last.table
                                           : theirs.back().table.schema == last.table.schema;
}

Error PathClaims::SecondPath(const PathNote& held, const PathNote& note,
                             const TableName& target) const {
  const std::string_view holder = HolderOf(held);
  const std::vector<Journey::Stop> stops = StopsIn(note.body);
  const std::string choice =
      stops.size() > 1
          ? fmt::format("write IGNOREREPLICATES above that MAP of {}", key_.group_name)
          : fmt::format(
                "write IGNOREREPLICATES above that MAP of {0} and restart it; then start {1}, "
                "under HANDLECOLLISIONS until it has passed what {0} has applied",
                holder, key_.group_name);
  return {ErrorCode::kInvalidInput,
          fmt::format("changes would reach {} by a second path: {} brings them from {}, and {} "
                      "from {}",
                      ToString(target), holder, DescribeStops(StopsIn(held.body)), key_.group_name,
                      DescribeStops(stops)),
          fmt::format("{}. If the paths carry different rows, or the first is no longer used, "
                      "write GETREPLICATES in {} instead",
                      choice, key_.group_name)};
}

}  // namespace trailgate
