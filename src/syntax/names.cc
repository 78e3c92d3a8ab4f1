#include "syntax/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "syntax/escapes.h"

namespace trailgate {
namespace {

bool IsPieceOfName(const Token& token) {
  // A URL is one word, and has no place in a name.
  return (token.kind == TokenKind::kWord && token.text.find("://") == std::string::npos) ||
         IsSymbol(token, '*') || IsSymbol(token, '?');
}

std::vector<Name> SplitAtDots(std::string_view text) {
  std::vector<Name> parts(1);
  for (const char character : text) {
    if (character == '.') {
      parts.emplace_back();
    } else {
      parts.back().text += character;
    }
  }
  return parts;
}

void RefuseAnd(const Cursor& cursor) {
  if (IsKeyword(cursor.Peek(), "AND")) {
    throw Error(ErrorCode::kInvalidInput, "the word AND has no place in a column list",
                "separate the columns with commas alone: (a, b, c)", cursor.Peek().where);
  }
}

// Some unquoted words would be taken for a keyword, or for the start of a comment.
Name NameFor(const std::string& stored) {
  const bool is_bare = ToString(TableName{.name = stored}) == stored && stored != "comment" &&
                       stored != "target" && stored != "table" && stored != "map";
  return {stored, !is_bare};
}

// Even in quotes, a backslash starts an escape and a $ a variable, and a line must not end.
Name WithEscapes(const Name& name) {
  Name escaped{.quoted = name.quoted};
  for (const char character : name.text) {
    const auto code = static_cast<unsigned char>(character);
    const bool is_special = code < ' ' || character == '\\' || (name.quoted && character == '$');
    escaped.text += is_special ? fmt::format("\\x{:02X}", code) : std::string(1, character);
  }
  return escaped;
}

}  // namespace

Name ParseName(Cursor& cursor, std::string_view what) {
  if (cursor.Peek().kind == TokenKind::kDoubleQuoted) {
    return {Unescaped(cursor.TakeValue(what)), true};
  }
  if (!IsPieceOfName(cursor.Peek())) {
    throw cursor.Unexpected(what, "write the name as it is, or in double quotes");
  }
  Name name{Unescaped(cursor.Take())};
  while (cursor.Peek().joined && (IsPieceOfName(cursor.Peek()) || IsSymbol(cursor.Peek(), '-'))) {
    name.text += Unescaped(cursor.Take());
  }
  return name;
}

TablePattern ParseTablePattern(Cursor& cursor) {
  std::vector<Error> unbuilt;
  TablePattern pattern = ParseTablePattern(cursor, unbuilt);
  if (!unbuilt.empty()) {
    throw Error(unbuilt.front());
  }
  return pattern;
}

TablePattern ParseTablePattern(Cursor& cursor, std::vector<Error>& unbuilt) {
  cursor.SkipCommas();
  const Location where = cursor.Peek().where;
  std::vector<Name> parts = {ParseName(cursor, "a table name")};
  while (cursor.AcceptSymbol('.')) {
    parts.push_back(ParseName(cursor, "a table name"));
  }
  if (parts.size() == 1 && parts.front().quoted) {
    const std::vector<Name> split = SplitAtDots(parts.front().text);
    if (split.size() > 1 && std::ranges::count(split, Name{}) == 0) {
      parts = split;
    }
  }
  if (parts.size() > 3) {
    throw Error(ErrorCode::kInvalidInput, "this table name has more than three parts",
                "write schema.table", where);
  }
  if (parts.size() == 3) {
    unbuilt.emplace_back(ErrorCode::kNotSupported, "a table name with a catalog is not supported",
                         "write schema.table; the login chooses the database", where);
  }
  return {parts.size() > 1 ? parts[parts.size() - 2] : Name{}, parts.back(), where};
}

TablePattern ParseSingleTable(Cursor& cursor) {
  TablePattern table = ParseTablePattern(cursor);
  if (HasWildcard(table)) {
    throw Error(ErrorCode::kInvalidInput, "a wildcard is not allowed here",
                "name one table in full", table.where);
  }
  return table;
}

TablePattern ParseSchemaPattern(Cursor& cursor) {
  cursor.SkipCommas();
  const Location where = cursor.Peek().where;
  return {ParseName(cursor, "a schema name"), Name{"*"}, where};
}

Name ParseColumnName(Cursor& cursor) {
  const Location where = cursor.Peek().where;
  Name column = ParseName(cursor, "a column name");
  if (!column.quoted && HasWildcard(column)) {
    throw Error(ErrorCode::kInvalidInput, "a wildcard is not allowed in a column list",
                "name each column in full", where);
  }
  return column;
}

std::vector<Name> ParseColumnList(Cursor& cursor) {
  cursor.ExpectSymbol('(', "put the columns in brackets: (a, b)");
  std::vector<Name> columns;
  std::unordered_set<std::string> seen;
  do {
    RefuseAnd(cursor);
    const Location where = cursor.Peek().where;
    const Name& column = columns.emplace_back(ParseColumnName(cursor));
    RefuseAnd(cursor);
    if (!seen.insert(Folded(column)).second) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("column {} is listed twice", ToString(column)), "remove one of them",
                  where);
    }
  } while (cursor.AcceptSymbol(','));
  cursor.ExpectSymbol(')', "separate the columns with commas: (a, b)");
  return columns;
}

TablePattern PatternFor(const TableName& table) {
  return {NameFor(table.schema), NameFor(table.name)};
}

std::string Spelling(const TablePattern& pattern) {
  return ToString(TablePattern{WithEscapes(pattern.schema), WithEscapes(pattern.table)});
}

}  // namespace trailgate
