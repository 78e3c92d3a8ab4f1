#pragma once

#include <memory>

#include "connectors/open.h"

// PostgreSQL's side of connectors/open.h.
namespace trailgate::postgres {

[[nodiscard]] DatabaseProfile ReadProfile(const DatabaseAddress& address);

// Empty unless `text` is an LSN.
[[nodiscard]] std::optional<Csn> ParseCsn(const std::string& text);

[[nodiscard]] std::unique_ptr<CaptureSetup> OpenCaptureSetup(const DatabaseAddress& address,
                                                             Log& log);

[[nodiscard]] std::unique_ptr<Source> OpenSource(const DatabaseAddress& address,
                                                 SourceOptions options, Log& log);

[[nodiscard]] std::unique_ptr<Snapshot> OpenSnapshot(const DatabaseAddress& address,
                                                     const SnapshotOptions& options, Log& log);
[[nodiscard]] std::unique_ptr<RawWriter> OpenRawWriter(const DatabaseAddress& address);

[[nodiscard]] std::unique_ptr<Target> OpenTarget(const DatabaseAddress& address);
[[nodiscard]] std::unique_ptr<Switchover> OpenSwitchover(const DatabaseAddress& address, Log& log);
[[nodiscard]] std::unique_ptr<SqlSession> OpenSession(const DatabaseAddress& address);

[[nodiscard]] std::unique_ptr<DefinitionReader> OpenDefinitionReader(
    const DatabaseAddress& address);
[[nodiscard]] std::unique_ptr<TableMaker> OpenTableMaker(const DatabaseAddress& address, Log& log);
[[nodiscard]] std::vector<Risk> FindRisks(const DatabaseAddress& address,
                                          std::span<const TableMaker::NewTable> tables);

}  // namespace trailgate::postgres
