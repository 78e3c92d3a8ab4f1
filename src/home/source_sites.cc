#include "home/source_sites.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/file.h"
#include "expr/machine.h"
#include "home/layout.h"
#include "model/journey.h"

namespace trailgate {
namespace {

std::filesystem::path SourceSitesFolder() {
  return std::filesystem::path(kGroupFolder) / "sites";
}

// How the names of an address's files begin. Empty if the environment chooses the host.
// This machine counts too, since a home may be copied along with the server.
std::optional<std::string> SiteFilePrefixOf(const DatabaseAddress& address) {
  const std::string server = Describe(address);
  if (server.find(":///") != std::string::npos || server.ends_with("://")) {
    return std::nullopt;
  }
  const std::string options =
      address.url.substr(std::min(address.url.find('?'), address.url.size()));
  const bool options_name_host =
      options.find("host") != std::string::npos || options.find("service") != std::string::npos;
  return SiteOf(fmt::format("{} {} {}", LocalOrigin("").host, server,
                            options_name_host ? options : "")) +
         '-';
}

}  // namespace

// An empty file for each, so that processes need no lock.
void NoteSourceSite(const DatabaseAddress& source, const std::string& site) {
  const std::optional<std::string> prefix = SiteFilePrefixOf(source);
  if (!prefix || StartTimeOf(site) == 0) {
    return;
  }
  const std::filesystem::path path = SourceSitesFolder() / (*prefix + site);
  if (!PathExists(path)) {
    const File made(WithFolder(path), O_WRONLY | O_CREAT);
    SyncFolder(SourceSitesFolder());
  }
}

std::set<std::string> SourceSitesAt(const DatabaseAddress& address) {
  std::set<std::string> sites;
  const std::optional<std::string> prefix = SiteFilePrefixOf(address);
  if (!prefix) {
    return sites;
  }
  for (const std::string& name : ListFolder(SourceSitesFolder())) {
    if (name.starts_with(*prefix)) {
      sites.insert(name.substr(prefix->size()));
    }
  }
  return sites;
}

}  // namespace trailgate
