#pragma once

#include "db/address.h"

namespace trailgate {

// Moves the URL's password out of it, into `password`, and copies its user into `user`; what those
// hold already comes first. The URL that is left may be written down. Throws if it has another
// secret.
[[nodiscard]] DatabaseAddress WithLoginApart(DatabaseAddress address);

}  // namespace trailgate
