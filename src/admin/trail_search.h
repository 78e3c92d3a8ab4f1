#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "admin/trail_scanner.h"
#include "model/pattern.h"

namespace trailgate {

using ChangeTest = std::function<bool(const TrailChange& change)>;

// [schema.]table with wildcards. Without a schema, it matches in every one.
[[nodiscard]] ChangeTest TestForTable(TablePattern pattern);

// The values of the key's columns, separated by commas; or column=value, for any column. It may
// hold in either image.
[[nodiscard]] ChangeTest TestForKey(const std::string& key);

// Some value contains it.
[[nodiscard]] ChangeTest TestForText(std::string text);

// Throws unless `name` is insert, update, delete or truncate.
[[nodiscard]] ChangeTest TestForKind(std::string_view name, const Location& where = {});

struct TrailSearch {
  // A numbered file, or the start of the names of a trail's files.
  std::filesystem::path path;
  // All must hold.
  std::vector<ChangeTest> tests;
  // Each range includes both its ends.
  Csn first_csn = 0;
  Csn last_csn = UINT64_MAX;
  Timestamp first_time = Timestamp::min();
  Timestamp last_time = Timestamp::max();
};

// Calls `visit` with each match in order, until it returns false. Damage or a missing file is
// thrown after the matches that precede it.
void SearchTrail(const TrailSearch& search, const std::function<bool(const TrailChange&)>& visit);

// Values are strings or null, so that none loses a digit. An absent one is left out.
[[nodiscard]] nlohmann::json ToJson(const TrailChange& change);

}  // namespace trailgate
