#include "admin/sync/contradictions.h"

#include <fmt/core.h>

#include "connectors/open.h"
#include "params/url_login.h"

namespace trailgate {
namespace {

// A user may have given the file another login or other options for the same database.
bool LeadsTo(const DatabaseAddress& given, const DatabaseAddress& written) {
  if (WithLoginApart(given).url == WithLoginApart(written).url) {
    return true;
  }
  const bool look_alike = Describe(given) == Describe(written);
  try {
    return ReadProfile(given).identity == ReadProfile(written).identity &&
           (look_alike || OpenSession(given)->Facts().name == OpenSession(written)->Facts().name);
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kStopped) {
      throw;
    }
    return look_alike;
  }
}

void CompareDatabase(std::string_view role, const DatabaseAddress& given, const Stage& stage,
                     std::vector<Error>& found) {
  const DatabaseAddress& written = stage.settings.database;
  if (!LeadsTo(given, written)) {
    found.emplace_back(
        ErrorCode::kInvalidInput,
        fmt::format("this home's {} is {}, which is not the database that the command names ({})",
                    role, Describe(written), Describe(given)),
        "give each copy a home of its own with --home; if the database has moved, edit this line",
        written.where);
  }
}

// What the command leaves out is left to the files.
bool AgreesWithFiles(SyncScope scope, const Feed& feed) {
  const SyncScope written = ScopeOf(feed);
  scope.tables = scope.tables.empty() ? written.tables : scope.tables;
  scope.excluded = scope.excluded.empty() ? written.excluded : scope.excluded;
  scope.history = scope.history || written.history;
  return ToString(scope) == ToString(written);
}

}  // namespace

std::vector<Error> FindContradictions(const SyncRequest& request, const Feed& feed) {
  std::vector<Error> found;
  const Stage& extract = feed.upstream.front();
  CompareDatabase("source", request.source, extract, found);
  CompareDatabase("target", request.target, feed.replicat, found);

  // The first command is recorded with the group, since its files may have been edited since.
  const bool is_repeated =
      FindGroup(extract.group.name) && extract.group.description == ToString(request.scope);
  if (!is_repeated && !AgreesWithFiles(request.scope, feed)) {
    found.emplace_back(
        ErrorCode::kInvalidInput,
        fmt::format("these options differ from this home's parameter files, which amount to: {}",
                    ToString(ScopeOf(feed))),
        fmt::format("leave out --tables, --exclude and --history to resume; to change what is "
                    "copied, use ADD TABLE in the shell, or edit {} and {}",
                    extract.group.parameter_file.native(),
                    feed.replicat.group.parameter_file.native()));
  }
  const GroupSettings& replicat = feed.replicat.settings;
  if ((!request.bad_characters.empty() && !replicat.bad_characters) ||
      (!request.bad_dates.empty() && !replicat.bad_dates)) {
    found.emplace_back(ErrorCode::kInvalidInput,
                       "this home's parameter files exist, and lack that rule for bad values",
                       fmt::format("write REPLACEBADCHAR or REPLACEBADDATE in {}",
                                   feed.replicat.group.parameter_file.native()));
  }
  return found;
}

}  // namespace trailgate
