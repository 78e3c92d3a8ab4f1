// Lets the program link until each connector defines these.

#include "connectors/mysql/ddl/native.h"

namespace trailgate {

[[gnu::weak]] mysql::NativeChange mysql::RenderNative(const Ddl&, Connection&, Log&) {
  throw Error(ErrorCode::kNotSupported, "the native form cannot be read");
}

}  // namespace trailgate
