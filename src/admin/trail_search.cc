#include "admin/trail_search.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/stop.h"
#include "base/text.h"
#include "connectors/trails.h"
#include "home/keys.h"
#include "mapping/describe_ddl.h"
#include "model/trail_name.h"

namespace trailgate {
namespace {

bool ImageHasKey(const TableSchema& schema, std::span<const Value> image, std::string_view key) {
  const std::size_t equals = key.find('=');
  std::string joined;
  for (std::size_t i = 0; i < image.size(); ++i) {
    const Column& column = schema.columns[i];
    if (equals != std::string_view::npos && EqualsIgnoreCase(column.name, key.substr(0, equals))) {
      return image[i] == Value(key.substr(equals + 1));
    }
    if (column.in_key) {
      joined += ',';
      joined += image[i].Text();
    }
  }
  return !joined.empty() && std::string_view(joined).substr(1) == key;
}

bool Selects(const TrailSearch& search, const TrailChange& change) {
  const BeginRecord& transaction = change.transaction;
  return transaction.csn >= search.first_csn && transaction.csn <= search.last_csn &&
         transaction.commit_time >= search.first_time &&
         transaction.commit_time <= search.last_time &&
         std::ranges::all_of(search.tests, [&](const ChangeTest& test) { return test(change); });
}

// Returns false if `visit` has.
bool VisitMatches(TrailScanner& scanner, const TrailSearch& search, const ChangeTest& visit) {
  while (const TrailChange* const change = scanner.Next()) {
    ThrowIfStopRequested();
    if (Selects(search, *change) && !visit(*change)) {
      return false;
    }
  }
  return true;
}

std::vector<TrailFileInfo> FilesToSearch(const std::filesystem::path& path) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(path, missing)) {
    return {{.path = path}};
  }
  std::vector<TrailFileInfo> files = ListTrailFiles(path);
  if (files.empty()) {
    throw Error(ErrorCode::kNotFound, fmt::format("there is no trail or file {}", path.native()),
                "name a trail such as dirdat/aa, or a file such as dirdat/aa000000000");
  }
  return files;
}

// The next header tells, unless CSNs started again: with a new writer, or a new source upstream.
bool EndsBefore(const TrailFileInfo& file, const TrailFileInfo& next, Csn csn) {
  if (!file.header || !next.header || file.header->writer_id != next.header->writer_id) {
    return false;
  }
  const Csn end = next.header->source_position.csn;
  return file.header->source_position.csn <= end && end < csn;
}

void RequireSuccessor(const TrailFileInfo& file, const TrailFileInfo& next) {
  const std::string remedy = "restore it, or name the later files one at a time";
  if (next.sequence != file.sequence + 1) {
    throw Error(ErrorCode::kGap, fmt::format("the file after {} is missing", file.path.native()),
                remedy);
  }
  // The size is read anew, since the file may have been growing when it was listed.
  std::error_code ignored;
  if (next.header &&
      next.header->previous_file_bytes != std::filesystem::file_size(file.path, ignored)) {
    throw Error(ErrorCode::kDamaged,
                fmt::format("trail file {} should have {} bytes", file.path.native(),
                            next.header->previous_file_bytes),
                remedy);
  }
}

nlohmann::json ValuesAsJson(const std::vector<std::string_view>& names,
                            std::span<const Value> values) {
  nlohmann::json json = nlohmann::json::object();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i].IsAbsent()) {
      json[std::string(names[i])] =
          values[i].IsNull() ? nlohmann::json() : nlohmann::json(values[i].Text());
    }
  }
  return json;
}

}  // namespace

ChangeTest TestForTable(TablePattern pattern) {
  if (pattern.schema.text.empty()) {
    pattern.schema = {"*"};
  }
  return [pattern](const TrailChange& change) {
    const bool is_new_name =
        change.ddl != nullptr && change.ddl->new_name && Matches(pattern, *change.ddl->new_name);
    return is_new_name || Matches(pattern, change.schema->table);
  };
}

ChangeTest TestForKey(const std::string& key) {
  return [key](const TrailChange& change) {
    return ImageHasKey(*change.schema, change.before, key) ||
           ImageHasKey(*change.schema, change.after, key);
  };
}

ChangeTest TestForText(std::string text) {
  return [wanted = std::move(text)](const TrailChange& change) {
    const auto holds = [&](const Value& value) {
      return value.Text().find(wanted) != std::string_view::npos;
    };
    if (change.ddl != nullptr) {
      return holds(Value(change.ddl->statement));
    }
    return std::ranges::any_of(change.before, holds) || std::ranges::any_of(change.after, holds);
  };
}

ChangeTest TestForKind(std::string_view name, const Location& where) {
  for (const ChangeKind kind : {ChangeKind::kInsert, ChangeKind::kUpdate, ChangeKind::kDelete,
                                ChangeKind::kTruncate, ChangeKind::kDdl}) {
    if (EqualsIgnoreCase(name, ToString(kind))) {
      return [kind](const TrailChange& change) { return change.kind == kind; };
    }
  }
  throw Error(ErrorCode::kInvalidInput, fmt::format("there is no kind of change \"{}\"", name),
              "write insert, update, delete, truncate or ddl", where);
}

void SearchTrail(const TrailSearch& search, const std::function<bool(const TrailChange&)>& visit) {
  if (IsKafkaTrail(search.path)) {
    TrailScanner scanner(OpenTrailReader(search.path, LoadKey),
                         {.sequence = OldestFileOfTrail(search.path)});
    VisitMatches(scanner, search, visit);
    return;
  }
  const std::vector<TrailFileInfo> files = FilesToSearch(search.path);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const TrailFileInfo* const next = i + 1 < files.size() ? &files[i + 1] : nullptr;
    if (next != nullptr && EndsBefore(files[i], *next, search.first_csn)) {
      continue;
    }
    TrailScanner scanner(files[i].path);
    if (!VisitMatches(scanner, search, visit)) {
      return;
    }
    if (next != nullptr) {
      RequireSuccessor(files[i], *next);
    }
  }
}

nlohmann::json ToJson(const TrailChange& change) {
  const TableSchema& schema = *change.schema;
  const absl::Time time =
      absl::FromUnixMicros(change.transaction.commit_time.time_since_epoch().count());
  nlohmann::json json = {
      {"table", ToString(schema.table.name)},
      {"operation", LowerCase(ToString(change.kind))},
      {"csn", std::to_string(change.transaction.csn)},
      {"transaction_id", std::to_string(change.transaction.transaction_id)},
      {"commit_time", absl::FormatTime("%E4Y-%m-%dT%H:%M:%E6SZ", time, absl::UTCTimeZone())},
      {"sequence", change.position.sequence},
      {"rba", change.position.offset},
      {"number", change.number},
      {"last", change.is_last}};
  const std::vector<std::string_view> columns = NamesOf(schema.columns);
  if (!change.before.empty()) {
    json["before"] = ValuesAsJson(columns, change.before);
  }
  if (!change.after.empty()) {
    json["after"] = ValuesAsJson(columns, change.after);
  }
  if (!change.tokens.empty()) {
    json["tokens"] =
        ValuesAsJson({schema.token_names.begin(), schema.token_names.end()}, change.tokens);
  }
  if (!change.user.empty()) {
    json["user"] = change.user;
  }
  if (!change.via.empty()) {
    json["via"] = change.via;
  }
  if (!change.partition.empty()) {
    json["partition"] = change.partition;
  }
  if (change.ddl != nullptr) {
    json["statement"] = change.ddl->statement;
    json["changes"] = DescribeSchemaChanges(*change.ddl);
  }
  return json;
}

}  // namespace trailgate
