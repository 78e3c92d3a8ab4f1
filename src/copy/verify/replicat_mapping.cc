#include "copy/verify/replicat_mapping.h"

#include "connectors/open.h"

namespace trailgate::verify {

ReplicatMapping::ReplicatMapping(const Feed& feed, Target& target, Log& log)
    : tracker_(feed.replicat.settings, target.Facts()),
      calls_([this]() -> SqlSession& { return Session(); }, log),
      context_{feed.replicat.settings, tracker_.Process(), calls_, log},
      mapper_(context_, feed.rivals, target) {}

std::vector<TableMap*> ReplicatMapping::MapsOf(const TableSchema& table, const TablePair& pair) {
  std::vector<TableMap*> maps;
  if (table.table.name != pair.source) {
    return maps;
  }
  for (BoundMap& bound : MapsFor(table)) {
    if (!bound.map.OnlyFiresEvents() && bound.map.Layout().table->name == pair.target) {
      maps.push_back(&bound.map);
    }
  }
  return maps;
}

SqlSession& ReplicatMapping::Session() {
  if (session_ == nullptr) {
    session_ = OpenSession(context_.settings.database);
  }
  return *session_;
}

}  // namespace trailgate::verify
