#include "apply/conflict_memory.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <vector>

#include "apply/conflict_stance.h"

namespace trailgate {
namespace {

std::uint64_t HashOfMemory(const std::string& text) {
  return XXH3_64bits(text.data(), text.size());
}

bool HadPartInConflict(const ConflictRules& rules, std::span<const Value> image,
                       const ConflictLink& link) {
  return link.remembers(MemoryOfPart(rules, image, Part::kKept)) ||
         link.remembers(MemoryOfPart(rules, image, Part::kRefused));
}

Hazard HazardOfNewRow(const ConflictRules& rules, const MappedRow& row, bool is_echo,
                      const ConflictLink& link) {
  const std::vector<Value> image = ImageAfter(row);
  if (!link.remembers(MemoryOfKey(rules, row, image))) {
    return Hazard::kNone;
  }
  if (rules.MergesRows()) {
    return Hazard::kKeyUsedAgain;
  }
  // Another site lacked the row, so there has been a delete, which may have seemed harmless here.
  if (is_echo) {
    return link.is_mesh ? Hazard::kOrderMatters : Hazard::kNone;
  }
  const bool was_used = link.remembers(MemoryOfStart(rules, image)) ||
                        link.remembers(rules.VersionOf(image)) ||
                        (row.before.empty() && HadPartInConflict(rules, image, link));
  return was_used ? Hazard::kVersionUsedAgain : Hazard::kNone;
}

Hazard HazardOfEcho(const ConflictRules& rules, const MappedRow& echo, const ConflictLink& link) {
  if (!echo.before.empty() && link.remembers(MemoryOfStart(rules, echo.before))) {
    return Hazard::kVersionUsedAgain;
  }
  // A delete that is not ranked against anything may have removed any version.
  const bool may_have_lost =
      echo.after.empty() && (rules.LetsDeletesWin() || YieldsWholeRows(rules))
          ? link.remembers(MemoryOfKey(rules, echo, echo.before))
          : !LostVersionsIn(rules, echo, link).empty();
  return may_have_lost ? Hazard::kLostVersion : Hazard::kNone;
}

bool NeedsOrder(const ConflictRules& rules, const MappedRow& row, const ConflictLink& link) {
  return (FreesKey(row) || (row.operation == Operation::kUpdate && HasFallingGroup(rules, row))) &&
         link.remembers(MemoryOfKey(rules, row, row.before));
}

}  // namespace

Hazard HazardOf(const ConflictRules& rules, const MappedRow& row, bool is_echo,
                const ConflictLink& link) {
  const bool is_update = row.operation == Operation::kUpdate;
  const bool frees_key = FreesKey(row);
  if ((frees_key ? !link.CanFollow() : link.is_mesh) && NeedsOrder(rules, row, link)) {
    return Hazard::kOrderMatters;
  }
  if (frees_key && !is_echo && link.remembers(MemoryOfEarlyChange(rules, row, row.before))) {
    return Hazard::kOvertaken;
  }
  // Without a rank, an update often goes back to an earlier version. That does harm only if a
  // change of the target's then starts from it, which its echo shows.
  const bool is_new = row.operation == Operation::kInsert ||
                      (is_update && (frees_key || (!is_echo && rules.RanksWholeRows())));
  const Hazard of_new_row = is_new ? HazardOfNewRow(rules, row, is_echo, link) : Hazard::kNone;
  if (of_new_row != Hazard::kNone || !link.CanFollow()) {
    return of_new_row;
  }
  if (is_echo) {
    return HazardOfEcho(rules, row, link);
  }
  const bool follows_loser =
      !row.before.empty() && link.remembers(MemoryOfPart(rules, row.before, Part::kRefused));
  return follows_loser ? Hazard::kFollowsLoser : Hazard::kNone;
}

bool IsFirstToNeedOrder(const ConflictRules& rules, const MappedRow& row,
                        const ConflictLink& link) {
  return NeedsOrder(rules, row, link) && !link.remembers(MemoryOfOrder(link));
}

bool FollowsConflict(const ConflictRules& rules, const MappedRow& row, bool is_echo,
                     const ConflictLink& link) {
  return HazardOf(rules, row, is_echo, link) != Hazard::kNone ||
         IsFirstToNeedOrder(rules, row, link);
}

bool YieldsWholeRows(const ConflictRules& rules) {
  const std::span<const ConflictRules::Group> groups = rules.GroupsFor(Conflict::kUpdateRowExists);
  return groups.size() == 1 && groups.front().method == Resolution::Method::kOverwrite;
}

bool FreesKey(const MappedRow& row) {
  return row.operation == Operation::kDelete ||
         (row.operation == Operation::kUpdate && ChangesKey(row));
}

std::vector<Value> ImageAfter(const MappedRow& row) {
  std::vector<Value> image(row.layout->columns.size());
  for (std::size_t column = 0; column < image.size(); ++column) {
    image[column] = row.after.empty() ? row.before[column] : NewValue(row, column);
  }
  return image;
}

bool FallsAtOneRank(const ConflictRules& rules, const ConflictRules::Group& group,
                    const MappedRow& update) {
  return group.IsRanked() && rules.TrendOf(group, update) == ConflictRules::Trend::kLevel &&
         !WinsTie(rules, group, ImageAfter(update), update.before);
}

bool HasFallingGroup(const ConflictRules& rules, const MappedRow& update) {
  return std::ranges::any_of(
      rules.GroupsFor(Conflict::kUpdateRowExists), [&](const ConflictRules::Group& group) {
        return FallsAtOneRank(rules, group, update) ||
               (group.IsRanked() &&
                rules.TrendOf(group, update) == ConflictRules::Trend::kRetreats);
      });
}

bool WinsTie(const ConflictRules& rules, const ConflictRules::Group& group,
             std::span<const Value> left, std::span<const Value> right) {
  for (const std::size_t column : group.columns) {
    if (rules.IsComparable(column) && !rules.AreAlike(column, left[column], right[column])) {
      return std::is_gt(rules.Compare(column, left[column], right[column]));
    }
  }
  return false;
}

std::vector<std::uint64_t> MemoriesOfVersion(const ConflictRules& rules,
                                             std::span<const Value> image) {
  if (!rules.MergesRows()) {
    return {rules.VersionOf(image)};
  }
  std::vector<std::uint64_t> memories;
  for (const ConflictRules::Group& group : rules.GroupsFor(Conflict::kUpdateRowExists)) {
    if (group.method != Resolution::Method::kOverwrite) {
      continue;
    }
    std::vector<Value> part(image.size());
    for (std::size_t column = 0; column < part.size(); ++column) {
      if (rules.IsKey(column) || std::ranges::count(group.columns, column) > 0) {
        part[column] = image[column];
      }
    }
    memories.push_back(rules.VersionOf(part));
  }
  return memories;
}

std::vector<std::uint64_t> LostVersionsIn(const ConflictRules& rules, const MappedRow& echo,
                                          const ConflictLink& link) {
  std::vector<std::uint64_t> versions = MemoriesOfVersion(rules, ImageAfter(echo));
  std::erase_if(versions, [&](std::uint64_t version) { return !link.remembers(version); });
  if (!versions.empty() && echo.operation == Operation::kUpdate && !rules.RanksWholeRows()) {
    for (const std::uint64_t old : MemoriesOfVersion(rules, echo.before)) {
      std::erase(versions, old);
    }
  }
  return versions;
}

std::uint64_t MemoryOfKey(const ConflictRules& rules, const MappedRow& row,
                          std::span<const Value> image) {
  std::string text = ToString(row.layout->table->name);
  for (const std::size_t column : row.layout->key) {
    text.append("\n").append(rules.Fingerprint(column, image[column]));
  }
  return HashOfMemory(text);
}

std::uint64_t MemoryOfEarlyChange(const ConflictRules& rules, const MappedRow& row,
                                  std::span<const Value> image) {
  return ~MemoryOfKey(rules, row, image);
}

std::uint64_t MemoryOfFall(const ConflictRules& rules, const MappedRow& update,
                           const std::string& place) {
  return MemoryOfKey(rules, update, update.before) ^ HashOfMemory(place);
}

std::uint64_t MemoryOfStart(const ConflictRules& rules, std::span<const Value> image) {
  return ~rules.VersionOf(image);
}

std::uint64_t MemoryOfPart(const ConflictRules& rules, std::span<const Value> image, Part part) {
  return rules.VersionOf(image) + static_cast<std::uint64_t>(part);
}

std::uint64_t MemoryOfOrder(const ConflictLink& link) {
  return ~MemoryOfDoubt(link);
}

std::uint64_t MemoryOfSide(const TableName& source, Conflict conflict, std::string_view stance) {
  const std::size_t place = std::min(static_cast<std::size_t>(conflict), stance.size());
  return HashOfMemory(fmt::format("{}\n{}\n{}", ToString(source), NameOfConflict(conflict),
                                  stance.substr(place, 1)));
}

std::uint64_t MemoryOfDoubt(const ConflictLink& link) {
  return HashOfMemory(fmt::format("{}\ndoubt\n{}", ToString(link.source), link.group));
}

void CheckEarlierConflicts(const ConflictLink& link, std::string_view shared_stance) {
  for (std::size_t place = 0; place < shared_stance.size(); ++place) {
    const auto conflict = static_cast<Conflict>(place);
    if (TakesSide(shared_stance, conflict) &&
        link.remembers(MemoryOfSide(link.source, conflict, shared_stance))) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("table {} has had a conflict, and {}", ToString(link.source),
                              DescribeSharedStance(shared_stance, conflict)),
                  std::string(kSharedStanceRemedy));
    }
  }
  if (link.is_mesh && link.remembers(MemoryOfOrder(link))) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("table {} turns out to have three or more sites, and has had a "
                            "conflict on which only two are sure to agree",
                            ToString(link.source)),
                "make the sites the same with the help of verify, delete that table's entries in "
                "the table of conflicts, and start again");
  }
  if (link.remembers(MemoryOfDoubt(link))) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("table {} turns out to be replicated both ways, and a change was "
                            "applied before then on which its rules cannot make two sides agree",
                            ToString(link.source)),
                "find it in the table of conflicts, where decided_by is 'doubt'; make the sides "
                "the same with the help of verify, delete those entries, and start again");
  }
}

}  // namespace trailgate
