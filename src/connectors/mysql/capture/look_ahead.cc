#include "connectors/mysql/capture/look_ahead.h"

#include <algorithm>
#include <ranges>

#include "connectors/mysql/binlog/statement.h"
#include "connectors/mysql/capture/logged_queries.h"
#include "connectors/mysql/ddl/parser.h"

namespace trailgate::mysql {
namespace {

void NoteChanges(const binlog::Query& query, Csn csn, LiveServer& server, ddl::Outline& seen,
                 LaterChanges& later) {
  using enum binlog::LoggedStatement::Kind;
  if (const auto kind = binlog::Classify(query).kind; kind == kControl || kind == kWrite) {
    return;
  }
  for (Ddl& change : ddl::Parse(query, server, seen)) {
    later.emplace_back(csn, Ddl{.operation = change.operation,
                                .table = change.table,
                                .new_name = change.new_name,
                                .others = std::move(change.others),
                                .changes = std::move(change.changes)});
  }
}

// Takes changes from the last to the first.
class KeyUndoer {
 public:
  explicit KeyUndoer(ddl::Outline& outline) : outline_(outline) {}

  void Undo(const Ddl& change, Csn csn) {
    using enum SchemaChange::Kind;
    const TableName& table = change.table.name;
    if (change.new_name) {
      UndoRename(table, change.new_name->name);
    } else if (change.Has(kDropTable)) {
      dropped_.push_back({table, csn});
    } else if (change.CreatesTable()) {
      const auto is_its = [&](const LostKey& key) { return key.child == table; };
      std::erase_if(lost_, is_its);
      std::erase_if(dropped_, is_its);
    }
    ddl::Renames renames;
    for (const SchemaChange& one : std::views::reverse(change.changes)) {
      if (one.kind == kAddForeignKey) {
        UndoAddition(table, one, change.others.at(one.other).name);
      } else if (one.kind == kDropConstraint) {
        lost_.push_back({table, csn});
      } else if (one.kind == kRenameColumn) {
        renames.emplace_back(one.new_name, one.name);
      }
    }
    outline_.RenameColumns(table, renames);
  }

  [[nodiscard]] const std::vector<LostKey>& Lost() const { return lost_; }

 private:
  // The keys of a dropped table matter if it was swapped out, as its copy may then live on.
  void UndoRename(const TableName& old_name, const TableName& name) {
    outline_.Rename(name, old_name);
    const auto is_its = [&](const LostKey& key) { return key.child == name; };
    std::ranges::copy_if(dropped_, std::back_inserter(lost_), is_its);
    std::erase_if(dropped_, is_its);
    for (LostKey& key : lost_) {
      key.child = is_its(key) ? old_name : key.child;
    }
  }

  void UndoAddition(const TableName& child, const SchemaChange& added, const TableName& parent) {
    const ddl::OutlineTable* const found = outline_.Find(child);
    ddl::OutlineTable table = found != nullptr ? *found : ddl::OutlineTable();
    const auto key = std::ranges::find_if(table.keys, [&](const ddl::OutlineKey& one) {
      return one.parent == parent && ddl::AreSameNames(one.columns, added.columns) &&
             one.on_delete == added.on_delete && one.on_update == added.on_update;
    });
    if (key != table.keys.end()) {
      table.keys.erase(key);
      outline_.Put(child, std::move(table));
    } else if (const auto lost = std::ranges::find(lost_, child, &LostKey::child);
               lost != lost_.end()) {
      // It has come and gone.
      lost_.erase(lost);
    }
  }

  ddl::Outline& outline_;
  std::vector<LostKey> lost_;
  std::vector<LostKey> dropped_;
};

}  // namespace

LaterChanges ReadLater(const binlog::LogPosition& position, Connection& connection,
                       LiveServer& server, ddl::Outline& seen) {
  LaterChanges later;
  const Csn end = FindCommittedEnd(connection, position);
  if (end <= position.ToCsn()) {
    return later;
  }
  QueryReader reader(connection, position, position.naming != binlog::Naming::kByPlace);
  reader.ReadUntil([&](const binlog::LogPosition& reached) { return reached.ToCsn() >= end; },
                   [&](const binlog::Query& query) {
                     Storage storage;
                     NoteChanges(server.Readable(query, reader.Group().count > 1, storage),
                                 reader.Position().ToCsn(), server, seen, later);
                   });
  return later;
}

std::vector<LostKey> TakeBack(ddl::Outline& outline, const binlog::LogPosition& position,
                              Connection& connection, LiveServer& server) {
  ddl::Outline seen;
  for (const auto& [name, database] : outline.Databases()) {
    seen.PutDatabase(name, {.collation = "unknown", .is_exact = false});
  }
  std::ignore = seen.TakeChanged();
  std::ignore = outline.TakeChanged();
  const LaterChanges later = ReadLater(position, connection, server, seen);
  KeyUndoer undoer(outline);
  for (const auto& [csn, change] : std::views::reverse(later)) {
    undoer.Undo(change, csn);
  }
  std::set<TableName> changed = seen.TakeChanged();
  changed.merge(outline.TakeChanged());
  // A database comes before its tables.
  for (const TableName& name : changed) {
    const ddl::OutlineDatabase* const known = outline.FindDatabase(name.schema);
    if (known == nullptr || !known->is_exact) {
      continue;
    }
    ddl::OutlineDatabase database = *known;
    database.is_exact = false;
    database.collation = name.name.empty() ? "" : database.collation;
    for (auto& [table_name, table] : database.tables) {
      table.ForgetDetails();
    }
    for (const LostKey& key : undoer.Lost()) {
      if (key.child.schema == name.schema) {
        database.lacks_keys_until = std::max(database.lacks_keys_until, key.until);
      }
    }
    outline.PutDatabase(name.schema, std::move(database));
  }
  return undoer.Lost();
}

}  // namespace trailgate::mysql
