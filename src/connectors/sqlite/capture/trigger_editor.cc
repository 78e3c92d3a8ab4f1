#include "connectors/sqlite/capture/trigger_editor.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <array>
#include <memory>

namespace trailgate::sqlite {

void TriggerEditor::Make(const std::string& table, std::int64_t shape, const TriggerSet& triggers) {
  for (std::size_t role = 0; role < kTriggerRoles.size(); ++role) {
    // A row that did not compile would leave the file unreadable, so it is compiled in any case.
    Statement create(database_, triggers.statements[role]);
    if (in_bulk_) {
      const bool is_seal = role + 1 == kTriggerRoles.size();
      made_.push_back({TriggerName(shape, kTriggerRoles.at(role)),
                       is_seal ? "trailgate_capture" : table, triggers.statements[role]});
    } else {
      create.Run({});
    }
  }
}

void TriggerEditor::Drop(std::int64_t shape) {
  for (const std::string_view role : kTriggerRoles) {
    if (in_bulk_) {
      dropped_.push_back(TriggerName(shape, role));
    } else {
      database_.Execute("DROP TRIGGER IF EXISTS " + TriggerName(shape, role));
    }
  }
}

void TriggerEditor::Finish() {
  if (made_.empty() && dropped_.empty()) {
    return;
  }
  // RESET also has this connection read the schema again; the new version has all others do so.
  const auto protect = [](sqlite3* handle) {
    sqlite3_exec(handle, "PRAGMA writable_schema = RESET", nullptr, nullptr, nullptr);
  };
  const std::unique_ptr<sqlite3, decltype(protect)> protecting(database_.Handle());
  database_.Execute("PRAGMA writable_schema = ON");
  WriteRows();
  database_.Execute(fmt::format("PRAGMA schema_version = {}", database_.SchemaVersion() + 1));
  made_.clear();
  dropped_.clear();
}

void TriggerEditor::WriteRows() const {
  if (!dropped_.empty()) {
    database_.Execute(
        fmt::format("DELETE FROM sqlite_schema WHERE type = 'trigger' AND name IN ('{}')",
                    fmt::join(dropped_, "', '")));
  }
  Statement insert(database_, "INSERT INTO sqlite_schema VALUES ('trigger', ?1, ?2, 0, ?3)");
  for (const Row& row : made_) {
    insert.Run(std::to_array<SqlValue>({row.name, row.table, row.sql}));
  }
}

}  // namespace trailgate::sqlite
