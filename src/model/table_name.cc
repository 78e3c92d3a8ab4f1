#include "model/table_name.h"

#include "base/text.h"

namespace trailgate {
namespace {

std::string QuotedIfNeeded(const std::string& part) {
  if (part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos) {
    return part;
  }
  return Quoted(part, '"');
}

}  // namespace

std::string ToString(const TableName& table) {
  if (table.schema.empty()) {
    return QuotedIfNeeded(table.name);
  }
  return QuotedIfNeeded(table.schema) + '.' + QuotedIfNeeded(table.name);
}

}  // namespace trailgate
