#include "base/text.h"
#include "expr/fact_nodes.h"
#include "expr/functions.h"
#include "model/ddl.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostStatementCharacters = 200;

std::string_view StartOfStatement(std::string_view statement) {
  std::size_t characters = 0;
  for (std::size_t end = 0; end < statement.size(); ++end) {
    if (!IsContinuationByte(statement[end]) && ++characters > kMostStatementCharacters) {
      return statement.substr(0, end);
    }
  }
  return statement;
}

std::string_view PartOfDdl(const Ddl& ddl, std::string_view part) {
  if (part == "TEXT") {
    return StartOfStatement(ddl.statement);
  }
  if (part == "OPTYPE" || part == "OBJTYPE") {
    return part == "OPTYPE" ? ddl.operation : ddl.object_type;
  }
  const TableName& object = ddl.object.name.empty() ? ddl.table.name : ddl.object;
  return part == "OBJNAME" ? object.name : object.schema;
}

}  // namespace

NodePtr CompileDdl(Call& call) {
  const std::string part(call.Keyword(0, {"TEXT", "OPTYPE", "OBJNAME", "OBJTYPE", "OBJOWNER"}));
  if (call.Owner().OnlyChecking()) {
    return call.Owner().Unknown(call.Where());
  }
  if (!TableOf(call).columns.empty()) {
    throw call.Mistake("@DDL has no value for a row", "use it in the EVENTACTIONS of a DDL clause");
  }
  call.Owner().NoteContext(Varies::kByChange);
  return MakeReader(call.Returning(LogicalType::kText), [part](Change change, std::string&) {
    const std::string_view text = change.ddl == nullptr ? "" : PartOfDdl(*change.ddl, part);
    return text.empty() ? Value::Null() : Value(text);
  });
}

}  // namespace trailgate
