#pragma once

#include <span>
#include <string>
#include <vector>

#include "connectors/mysql/capture/look_ahead.h"

// Foreign keys that the server does not have after a statement, though its text says so. Only
// InnoDB keeps them, and the log does not name a session's default engine. MariaDB loses those of a
// table that one ALTER TABLE both renames and copies.
namespace trailgate::mysql {

// `changes` are those of the statement just before `position`, which `outline` has followed.
// Returns the statements that would drop such keys.
[[nodiscard]] std::vector<std::string> DropsOfUnkeptKeys(std::span<const Ddl> changes,
                                                         const ddl::Outline& outline,
                                                         const binlog::LogPosition& position,
                                                         Connection& connection,
                                                         LiveServer& server);

}  // namespace trailgate::mysql
