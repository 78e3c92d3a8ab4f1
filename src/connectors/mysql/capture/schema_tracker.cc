#include "connectors/mysql/capture/schema_tracker.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "connectors/mysql/capture/catalog_outline.h"
#include "connectors/mysql/capture/group_reader.h"
#include "connectors/mysql/capture/server_log.h"
#include "connectors/mysql/capture/unkept_keys.h"
#include "connectors/mysql/capture/unlogged_cascades.h"
#include "connectors/mysql/ddl/outline_format.h"
#include "connectors/mysql/ddl/parser.h"

namespace trailgate::mysql {
namespace {

// A migration has many statements, and the last may be logged before it shows in the catalog.
constexpr std::chrono::seconds kQuietAfterDdl{2};
// A position must fit the header of a trail file, and one message to another host.
constexpr std::size_t kMostFirstOutlineBytes = std::size_t{96} << 10;

bool HaveSameKeys(const ddl::OutlineDatabase& left, const ddl::OutlineDatabase& right) {
  const auto covers = [](const ddl::OutlineDatabase& one, const ddl::OutlineDatabase& other) {
    return std::ranges::all_of(one.tables, [&](const auto& entry) {
      const auto twin = other.tables.find(entry.first);
      return entry.second.keys.empty() ||
             (twin != other.tables.end() &&
              std::ranges::is_permutation(entry.second.keys, twin->second.keys));
    });
  };
  return covers(left, right) && covers(right, left);
}

bool HaveSameCascades(const ddl::OutlineTable& left, const ddl::OutlineTable& right) {
  const auto cascades_of = [](const ddl::OutlineTable& table) {
    using enum TableDefinition::ForeignKey::Action;
    const auto acts = [](auto action) { return action == kCascade || action == kSetNull; };
    std::vector<ddl::OutlineKey> keys = table.keys;
    std::erase_if(keys,
                  [&](const auto& key) { return !acts(key.on_delete) && !acts(key.on_update); });
    return keys;
  };
  return std::ranges::is_permutation(cascades_of(left), cascades_of(right),
                                     [](const ddl::OutlineKey& one, const ddl::OutlineKey& other) {
                                       return one.parent == other.parent &&
                                              ddl::AreSameNames(one.columns, other.columns);
                                     });
}

// Leaves out columns, and then the database, rather than pass the limit.
bool AddIfItFits(ddl::Outline& outline, const std::string& name, ddl::OutlineDatabase database) {
  const auto fits = [&] {
    outline.PutDatabase(name, database);
    return ddl::EncodeWhole(outline).size() <= kMostFirstOutlineBytes;
  };
  if (fits()) {
    return true;
  }
  for (auto& [table_name, table] : database.tables) {
    table.ForgetDetails();
  }
  if (!fits()) {
    outline.EraseDatabase(name);
  }
  return false;
}

}  // namespace

void SchemaTracker::Start(const binlog::LogPosition& position,
                          const std::vector<std::string>& databases) {
  Restore(position.ToCsn());
  ddl::Outline present;
  bool agrees = true;
  for (const std::string& name : databases) {
    const ddl::OutlineDatabase& database = read_[name] = ReadOutline(connection_, name);
    present.PutDatabase(name, database);
    const ddl::OutlineDatabase* const known = outline_.FindDatabase(name);
    agrees &= known != nullptr && HaveSameKeys(*known, database);
  }
  listed_at_ = read_at_ = FindCommittedEnd(connection_, position);
  if (!agrees) {
    lost_keys_ = TakeBack(present, position, connection_, server_);
    std::erase_if(lost_keys_, [&](const LostKey& key) {
      return outline_.FindDatabase(key.child.schema) != nullptr;
    });
    for (const auto& [name, database] : present.Databases()) {
      if (database.is_exact || outline_.FindDatabase(name) == nullptr) {
        Adopt(name, database);
      }
    }
  }
  Refresh(position, false);
}

// Lost keys are not stored, but looked for again.
void SchemaTracker::Restore(Csn csn) {
  if (file_.Load(memory_.outline_version, outline_) && memory_.outline_version != 0) {
    std::ignore = outline_.TakeChanged();
  } else {
    memory_.outline_version = 0;
    ddl::DecodeInto(outline_, std::exchange(memory_.first_outline, {}));
  }
  std::vector<std::string> unwanted;
  for (const auto& [name, database] : outline_.Databases()) {
    if (csn < database.lacks_keys_until || !server_.MayCapture(name)) {
      unwanted.push_back(name);
    }
  }
  for (const std::string& name : unwanted) {
    outline_.EraseDatabase(name);
  }
}

bool SchemaTracker::KnowsTablesOf(const std::string& database, Csn csn) const {
  const ddl::OutlineDatabase* const known = outline_.FindDatabase(database);
  return known != nullptr ? known->is_exact : csn > listed_at_;
}

std::vector<Ddl> SchemaTracker::Follow(const binlog::Query& query) {
  NoteChanges();
  std::vector<Ddl> changes = ddl::Parse(query, server_, outline_);
  for (const Ddl& change : changes) {
    // Nothing is known of a table that comes from another database, but what it has now.
    if (change.new_name && outline_.FindDatabase(change.table.name.schema) == nullptr &&
        outline_.Find(change.new_name->name) != nullptr) {
      const TableName& name = change.new_name->name;
      outline_.Put(name, {.keys = ReadForeignKeys(connection_, name)});
    }
  }
  DropUnkeptKeys(query, changes);
  for (const std::string& database : NoteChanges()) {
    read_.erase(database);
    stale_.insert(database);
    quiet_ = Deadline(kQuietAfterDdl);
  }
  return changes;
}

// As statements, so that a copy loses them too.
void SchemaTracker::DropUnkeptKeys(binlog::Query query, std::vector<Ddl>& changes) {
  if (reached_ == nullptr) {
    return;
  }
  query.is_session_bound = false;
  for (const std::string& drop :
       DropsOfUnkeptKeys(changes, outline_, *reached_, connection_, server_)) {
    query.text = drop;
    std::ranges::move(ddl::Parse(query, server_, outline_), std::back_inserter(changes));
  }
}

void SchemaTracker::Learn(const TableSchema& table) {
  const ddl::OutlineTable* const known = outline_.Find(table.table.name);
  if (known != nullptr && !known->columns.empty()) {
    return;
  }
  ddl::OutlineTable learnt = known != nullptr ? *known : ddl::OutlineTable();
  ddl::OutlineIndex primary{"PRIMARY"};
  for (const Column& column : table.columns) {
    learnt.columns.push_back({.name = column.name, .type = column.type.native});
    if (column.in_key) {
      primary.columns.push_back(column.name);
    }
  }
  learnt.indexes = {primary};
  outline_.Put(table.table.name, std::move(learnt));
}

bool SchemaTracker::Refresh(const binlog::LogPosition& position, bool is_drained) {
  if (is_drained && read_.empty() && !stale_.empty() && quiet_.Passed()) {
    for (const std::string& name : std::exchange(stale_, {})) {
      read_[name] = ReadOutline(connection_, name);
    }
    read_at_ = FindCommittedEnd(connection_, position);
  }
  if (read_.empty() || position.ToCsn() < read_at_) {
    return false;
  }
  NoteChanges();
  for (auto& [name, database] : std::exchange(read_, {})) {
    Adopt(name, std::move(database));
  }
  return !NoteChanges().empty();
}

void SchemaTracker::Adopt(const std::string& name, ddl::OutlineDatabase database) {
  for (auto& [table_name, table] : database.tables) {
    if (const ddl::OutlineTable* const known = outline_.Find({name, table_name})) {
      table.hidden_from = known->hidden_from;
      if (!HaveSameCascades(*known, table) && !LogsCascades(connection_)) {
        log_.Warning(fmt::format(
            "The foreign keys of {0} are not those that the log led to, so cascades to it may "
            "have been repeated wrongly. If it has a copy, run RELOAD TABLE {0}.",
            ToString(TableName{name, table_name})));
      }
    }
  }
  outline_.PutDatabase(name, std::move(database));
}

std::set<std::string> SchemaTracker::NoteChanges() {
  std::set<std::string> databases;
  for (const TableName& name : outline_.TakeChanged()) {
    databases.insert(name.schema);
    unsaved_.insert(name);
  }
  return databases;
}

void SchemaTracker::Save() {
  NoteChanges();
  if (!unsaved_.empty()) {
    memory_.outline_version =
        file_.Append(memory_.outline_version, ddl::EncodeParts(outline_, unsaved_));
    unsaved_.clear();
  }
}

void SchemaTracker::Acknowledge(const SourcePosition& position) {
  if (!file_.HasGrown()) {
    return;
  }
  ReaderMemory durable;
  durable.Restore(binlog::LogPosition::NotesIn(position));
  NoteChanges();
  if (unsaved_.empty() && durable.outline_version == memory_.outline_version) {
    file_.KeepOnly(memory_.outline_version, outline_);
  }
}

SourcePosition FirstPosition(Connection& connection) {
  const binlog::LogPosition end = FindLogEnd(connection, ReadNaming(connection));
  const TableSelection selection = connection.Database().empty()
                                       ? EveryTable()
                                       : TableSelection{.entries = {{.pattern = {{}, {"*"}}}}};
  SourceCatalog catalog(connection);
  ddl::Outline outline;
  for (const std::string& name : catalog.SchemasFor(selection)) {
    if (!AddIfItFits(outline, name, ReadOutline(connection, name))) {
      break;
    }
  }
  Charsets charsets(connection);
  LiveServer server(connection, catalog, charsets, selection);
  // A reader looks for lost keys itself.
  std::ignore = TakeBack(outline, end, connection, server);
  ReaderMemory memory;
  memory.first_outline = ddl::EncodeWhole(outline);
  return end.ToSourcePosition(memory.Save());
}

}  // namespace trailgate::mysql
