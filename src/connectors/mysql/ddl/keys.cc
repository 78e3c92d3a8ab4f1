#include "connectors/mysql/ddl/keys.h"

#include <fmt/format.h>

#include "base/text.h"
#include "connectors/mysql/ddl/expression.h"
#include "connectors/mysql/quoting.h"

namespace trailgate::mysql::ddl {
namespace {

bool ReadIndexMethod(Cursor& in, IndexSpec& index) {
  if (!in.Peek().IsOneOf("using type") || !in.Peek(1).IsOneOf("btree hash rtree")) {
    return false;
  }
  in.Take();
  index.options_sql += " USING " + in.Take().text;
  return true;
}

std::string ReadIndexPart(Cursor& in, const Session& session, IndexSpec& index) {
  const bool is_expression = in.IsAt("(");
  index.columns.push_back(is_expression ? "" : in.TakeName());
  std::string sql = is_expression ? ReadGroup(in, session).sql : Identifier(index.columns.back());
  index.is_on_whole_columns &= !is_expression && !in.IsAt("(");
  if (in.Accept("(")) {
    sql += "(" + in.TakeNumber() + ")";
    in.Expect(")");
  }
  return in.AcceptOneOf("asc desc") == "desc" ? sql + " DESC" : sql;
}

bool ReadIndexOption(Cursor& in, IndexSpec& index) {
  std::string& sql = index.options_sql;
  if (in.Accept("comment")) {
    sql += " COMMENT " + Literal(in.TakeString());
  } else if (in.Accept("with parser")) {
    // Any other is a plug-in, whose code the target would run.
    const std::string parser = LowerCase(in.TakeName());
    sql += IsAmong(parser, "ngram mecab") ? " WITH PARSER " + parser : "";
  } else if (in.Peek().IsOneOf("visible invisible ignored")) {
    sql += " " + in.Take().text;
  } else if (in.Peek().IsName() && IsAmong(in.Peek().text, "m distance")) {
    sql += " " + in.TakeName();
    sql += " = " + Literal(in.TakeSetting());
  } else if (!in.AcceptOneOf("key_block_size engine_attribute secondary_engine_attribute")
                  .empty()) {
    in.TakeSetting();
  } else {
    return in.Accept("not ignored") || ReadIndexMethod(in, index);
  }
  return true;
}

// InnoDB makes no difference between RESTRICT and NO ACTION, and has no SET DEFAULT.
TableDefinition::ForeignKey::Action ReadAction(Cursor& in, std::string& sql) {
  using enum TableDefinition::ForeignKey::Action;
  if (in.Accept("cascade")) {
    sql += " CASCADE";
    return kCascade;
  }
  if (in.Accept("set null")) {
    sql += " SET NULL";
    return kSetNull;
  }
  if (in.Accept("no action")) {
    sql += " NO ACTION";
  } else if (in.Accept("restrict") || in.Accept("set default")) {
    sql += " RESTRICT";
  } else {
    in.Fail();
  }
  return kNoAction;
}

}  // namespace

TableName ReadWrittenName(Cursor& in) {
  in.Accept(".");  // MariaDB takes .name for name
  std::string first = in.TakeName();
  if (in.Accept(".")) {
    return {std::move(first), in.TakeName()};
  }
  return {"", std::move(first)};
}

std::string ReadConstraintName(Cursor& in) {
  if (!in.Accept("constraint") || in.Peek().IsOneOf("primary unique foreign check references")) {
    return "";
  }
  return in.TakeName();
}

bool IsAtIndex(const Cursor& in) {
  return in.Peek().IsOneOf("primary unique index key fulltext spatial") ||
         in.IsAt("vector index") || in.IsAt("vector key") || in.IsAt("vector (");
}

IndexSpec ReadIndexHead(Cursor& in) {
  const std::string kind = in.AcceptOneOf("primary unique fulltext spatial vector");
  in.AcceptOneOf("index key");
  IndexSpec index{.kind = kind.empty() ? "KEY" : UpperCase(kind) + " KEY",
                  .if_absent = in.Accept("if not exists"),
                  .is_on_whole_columns = !IsAmong(kind, "fulltext spatial vector")};
  if (!ReadIndexMethod(in, index) && !in.IsAt("(")) {
    index.name = in.TakeName();
    ReadIndexMethod(in, index);
  }
  return index;
}

void ReadIndexBody(Cursor& in, const Session& session, IndexSpec& index) {
  std::vector<std::string> parts;
  in.Expect("(");
  do {
    parts.push_back(ReadIndexPart(in, session, index));
  } while (in.Accept(","));
  in.Expect(")");
  index.parts_sql = fmt::format("({})", fmt::join(parts, ", "));
  while (ReadIndexOption(in, index)) {
  }
}

ForeignKeySpec ReadForeignKey(Cursor& in) {
  in.Expect("foreign key");
  ForeignKeySpec key{.if_absent = in.Accept("if not exists")};
  key.index_name = in.IsAt("(") ? "" : in.TakeName();
  key.columns = in.TakeNames();
  ReadReference(in, key);
  return key;
}

void ReadReference(Cursor& in, ForeignKeySpec& key) {
  in.Expect("references");
  key.parent = ReadWrittenName(in);
  if (in.IsAt("(")) {
    key.parent_columns = in.TakeNames();
  }
  if (in.Accept("match")) {
    in.ExpectOneOf("full partial simple");
  }
  while (in.Accept("on")) {
    const std::string event = in.ExpectOneOf("delete update");
    key.actions_sql.append(" ON ").append(UpperCase(event));
    (event == "delete" ? key.on_delete : key.on_update) = ReadAction(in, key.actions_sql);
  }
}

std::string ReadCheck(Cursor& in, const Session& session) {
  in.Expect("check");
  const std::string sql = "CHECK " + ReadGroup(in, session).sql;
  in.Accept("enforced");
  return sql + (in.Accept("not enforced") ? " NOT ENFORCED" : "");
}

}  // namespace trailgate::mysql::ddl
