#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/group_kind.h"
#include "model/pattern.h"
#include "model/position.h"
#include "model/table_name.h"

// The groups of the home, which is the current folder. Names are taken in any letter case.
namespace trailgate {

// What ADD recorded about a group, and what its first start settled. Progress is not here: an
// Extract's is in its trail, and a Replicat's in its target.
struct Group {
  struct Trail {
    std::filesystem::path path;
    std::uint32_t megabytes = 500;
    // From ADD RMTTRAIL: the path is in another home.
    bool remote = false;

    bool operator==(const Trail&) const = default;
  };

  GroupKind kind = GroupKind::kExtract;
  // In upper case.
  std::string name;
  // Tells it from an earlier or later group of the same name.
  std::string id;
  std::filesystem::path parameter_file;
  // From REPORT; empty for the usual place.
  std::filesystem::path report_file;
  // From DESC.
  std::string description;
  // From SOURCEISTABLE or SPECIALRUN: it runs a load, and ends.
  bool is_task = false;

  // From START or ALTER: it passes over every transaction up to and including this one.
  Csn skip_through = 0;
  // The last such CSN that it read past, and where that was in its trail.
  Csn ended_skip = 0;
  TrailPosition skip_end;
  // Where a Replicat stood when ALTER moved it back. It passes over all before, whatever the CSN.
  TrailPosition applied_until;
  // How far it had delivered when ALTER last moved it forward, in case the next moves it back.
  Csn csn_when_moved = 0;

  // Extract only: the trails that it writes, one for each ADD EXTTRAIL or ADD RMTTRAIL.
  std::vector<Trail> trails;
  SourcePosition begin;
  // Its TABLE and exclusion patterns when it last started.
  std::vector<TablePattern> captured;
  std::vector<TablePattern> excluded;

  // The trail that it reads. An Extract that has one is a pump.
  std::filesystem::path trail;
  // Where a group that has no progress of its own yet starts in that trail.
  TrailPosition first_read;
  // From NOFILTERDUPTRANSACTIONS: a pump starts there even if its trails hold what follows.
  bool repeats = false;

  // Replicat only.
  // From PARALLEL, INTEGRATED or COORDINATED.
  bool is_parallel = false;
  // From MAXTHREADS; 0 without it.
  std::uint32_t most_threads = 0;
  // The table that ADD named, if it did.
  std::optional<TablePattern> requested_checkpoint_table;
  // Set once the checkpoint exists in that table. From then on, its absence is an error.
  std::optional<TableName> checkpoint_table;
};

[[nodiscard]] bool IsPump(const Group& group);

// An Extract for which a source keeps its log.
[[nodiscard]] bool ReadsLog(const Group& group);

[[nodiscard]] bool IsGroupName(std::string_view name);

// Returns the name in upper case, or throws kInvalidInput, placed at `where`.
[[nodiscard]] std::string CheckedGroupName(std::string_view name, const Location& where = {});

// dirprm/<name in lower case>.prm, or an existing file whose name differs from that only in case.
[[nodiscard]] std::filesystem::path DefaultParameterFile(std::string_view group_name);

// The name under which the source keeps its log for this Extract of this home.
[[nodiscard]] std::string RegistrationName(std::string_view group_name);

// Whether two spellings, such as ./dirdat/aa and dirdat/aa, name one trail.
[[nodiscard]] bool SameTrail(const std::filesystem::path& left, const std::filesystem::path& right);

// Throws kDamaged for a file that is torn or altered.
[[nodiscard]] std::optional<Group> FindGroup(std::string_view name);

// Sorted by name.
[[nodiscard]] std::vector<Group> ListGroups();

// The Extract that writes `trail` in this home, under any spelling.
[[nodiscard]] std::optional<Group> FindWriter(const std::filesystem::path& trail);

// The caller of these holds the group's lock.
void SaveGroup(const Group& group);
void ForgetTableDescriptions(const Group& replicat);
void RemoveGroup(const Group& group);

}  // namespace trailgate
