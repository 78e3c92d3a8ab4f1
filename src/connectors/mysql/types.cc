#include "connectors/mysql/types.h"

#include "base/text.h"
#include "connectors/mysql/quoting.h"

namespace trailgate::mysql {

std::string BaseTypeName(std::string_view native) {
  return LowerCase(native.substr(0, native.find_first_of("( ")));
}

std::vector<std::string> LabelsOf(std::string_view native) {
  std::vector<std::string> labels;
  for (const sql::SqlToken& token : sql::Tokenize(native, kSqlDialect, {})) {
    if (token.kind == sql::SqlToken::Kind::kString) {
      labels.push_back(FromLiteral(token.text));
    }
  }
  return labels;
}

std::string_view WithoutIdleZeros(std::string_view time) {
  if (time.find('.') != std::string_view::npos) {
    time = time.substr(0, time.find_last_not_of('0') + 1);
    time.remove_suffix(time.ends_with('.') ? 1 : 0);
  }
  return time;
}

}  // namespace trailgate::mysql
