#pragma once

#include <memory>

#include "db/address.h"
#include "db/target.h"

namespace trailgate::sqlite {

// `address.url` is sqlite:PATH, and the file must exist.
[[nodiscard]] std::unique_ptr<Target> OpenTarget(const DatabaseAddress& address);
[[nodiscard]] std::unique_ptr<SqlSession> OpenSession(const DatabaseAddress& address);

}  // namespace trailgate::sqlite
