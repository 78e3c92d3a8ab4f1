#include "connectors/sqlite/capture/mark_writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "connectors/sqlite/capture/installer.h"
#include "connectors/sqlite/capture/stand_ins.h"
#include "model/journey.h"

namespace trailgate::sqlite {
namespace {

TableSelection OnlyTable(const std::string& table) {
  return {.entries = {{.pattern = {{}, {table, true}}}}};
}

}  // namespace

void MarkWriter::Use(const std::string& mark) {
  if (!mark.empty()) {
    mark_ = mark;
  }
}

void MarkWriter::CatchUpWithSchema() {
  if (mark_.empty() || !written_.empty()) {
    return;
  }
  if (const std::int64_t version = database_.SchemaVersion();
      std::exchange(surveyed_at_, version) == version) {
    return;
  }
  const ChangeLog log(database_);
  SilentLog silent;
  if (log.Exists() && log.AcknowledgedByAll() &&
      Installer(database_, Installer::Caller::kReplicat, std::nullopt, silent).RenewOutdated()) {
    surveyed_at_ = MakeStandInTriggers(database_);
    has_renewed_ = true;
  }
}

void MarkWriter::NoteRollback() {
  written_.clear();
  if (std::exchange(has_renewed_, false)) {
    surveyed_at_ = -1;
  }
}

void MarkWriter::Enter() {
  if (mark_ == written_) {
    return;
  }
  const ChangeLog log(database_);
  if (const std::int64_t version = database_.SchemaVersion();
      std::exchange(checked_at_, version) != version) {
    has_log_ = log.Exists();
  }
  // With no reader, nobody would remove it.
  if (has_log_ && log.AcknowledgedByAll()) {
    log.AddMark(mark_);
    written_ = mark_;
  }
}

bool MarkWriter::HasSoundTriggers(const std::string& table) const {
  return !written_.empty() &&
         std::ranges::any_of(Survey(database_, OnlyTable(table)), [](const Finding& found) {
           return found.kind == Finding::Kind::kSound || found.kind == Finding::Kind::kOutdated;
         });
}

void MarkWriter::RenewTriggers(const std::string& table) const {
  if (!written_.empty()) {
    SilentLog silent;
    Installer(database_, Installer::Caller::kReplicat, ChangeLog(database_).End().id, silent)
        .RenewKnown(OnlyTable(table));
  }
}

void MarkWriter::Leave() {
  if (!std::exchange(written_, {}).empty()) {
    ChangeLog(database_).AddMark();
  }
}

// A device's number may change when the machine restarts, so it stands in only for a time of birth.
DatabaseFacts FactsWithSite(const Database& database) {
  DatabaseFacts facts = database.Facts();
  struct statx file = {};
  if (statx(AT_FDCWD, facts.name.c_str(), 0, STATX_INO | STATX_BTIME, &file) != 0) {
    throw SystemError("examine", facts.name);
  }
  facts.site = SiteOf(
      (file.stx_mask & STATX_BTIME) != 0
          ? fmt::format("{} born {}.{}", file.stx_ino, file.stx_btime.tv_sec,
                        file.stx_btime.tv_nsec)
          : fmt::format("{} on {}.{}", file.stx_ino, file.stx_dev_major, file.stx_dev_minor));
  return facts;
}

}  // namespace trailgate::sqlite
