#include "connectors/sqlite/capture/file_watch.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <array>

namespace trailgate::sqlite {
namespace {

// Places in the header of the file.
constexpr std::size_t kWriteVersionOffset = 18;
constexpr std::size_t kChangeCounterOffset = 24;
constexpr unsigned char kWalWriteVersion = 2;

}  // namespace

// Through SQLite's own descriptor, because closing another would drop this process's locks.
std::int64_t CommitCount(const Database& database) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(database.Handle(), "main", SQLITE_FCNTL_FILE_POINTER,
                       static_cast<void*>(&file));
  std::array<unsigned char, kChangeCounterOffset + 4> header{};
  if (file->pMethods->xRead(file, header.data(), header.size(), 0) != SQLITE_OK ||
      header[kWriteVersionOffset] == kWalWriteVersion) {
    return -database.QueryInteger("PRAGMA data_version");
  }
  std::int64_t counter = 0;
  for (const unsigned char byte : std::span(header).subspan(kChangeCounterOffset)) {
    counter = (counter * 256) + byte;
  }
  return counter;
}

void RequireSameFile(const Database& database) {
  int has_moved = 0;
  sqlite3_file_control(database.Handle(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  if (has_moved != 0) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("SQLite database {} has been moved or replaced", database.Path()),
                "try again");
  }
}

}  // namespace trailgate::sqlite
