#pragma once

#include <functional>
#include <string_view>

#include "connectors/publish/sink.h"

namespace trailgate::kafka {

// Hands over the key and value of a message for each source transaction of the delivery, which says
// how many changes of it each table has got.
void CountTransactions(
    const publish::Delivery& delivery,
    const std::function<void(std::string_view key, std::string_view value)>& take);

}  // namespace trailgate::kafka
