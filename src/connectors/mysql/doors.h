#pragma once

#include <memory>

#include "connectors/open.h"

// MySQL's and MariaDB's side of connectors/open.h.
namespace trailgate::mysql {

[[nodiscard]] DatabaseProfile ReadProfile(const DatabaseAddress& address);
std::unique_ptr<CaptureSetup> OpenCaptureSetup(const DatabaseAddress& address, Log& log);
std::unique_ptr<Source> OpenSource(const DatabaseAddress& address, SourceOptions options, Log& log);
std::unique_ptr<Snapshot> OpenSnapshot(const DatabaseAddress& address,
                                       const SnapshotOptions& options, Log& log);
[[nodiscard]] std::unique_ptr<Target> OpenTarget(const DatabaseAddress& address);
[[nodiscard]] std::unique_ptr<SqlSession> OpenSession(const DatabaseAddress& address);
[[nodiscard]] std::unique_ptr<DefinitionReader> OpenDefinitionReader(
    const DatabaseAddress& address);
[[nodiscard]] std::unique_ptr<TableMaker> OpenTableMaker(const DatabaseAddress& address, Log& log);
[[nodiscard]] std::unique_ptr<Switchover> OpenSwitchover(const DatabaseAddress& address, Log& log);

}  // namespace trailgate::mysql
