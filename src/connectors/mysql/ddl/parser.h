#pragma once

#include <vector>

#include "connectors/mysql/ddl/outline.h"
#include "connectors/mysql/ddl/session.h"
#include "model/ddl.h"

namespace trailgate::mysql::ddl {

// What a logged statement, in UTF-8, did to ordinary tables. `outline` is as of just before it, and
// is brought past it. No text makes it throw: what it cannot read has `why_refused`.
[[nodiscard]] std::vector<Ddl> Parse(const binlog::Query& query, Server& server, Outline& outline);

}  // namespace trailgate::mysql::ddl
