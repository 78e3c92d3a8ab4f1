#include "connectors/mysql/ddl/column.h"

#include "base/text.h"
#include "connectors/mysql/ddl/type_name.h"
#include "connectors/sql/type_table.h"

namespace trailgate::mysql::ddl {
namespace {

class ColumnReader {
 public:
  ColumnReader(Cursor& in, const Session& session) : in_(in), session_(session) {}

  ColumnSpec Run(bool holds_bytes) {
    column_.facts.name = in_.TakeName();
    const bool is_json_text = in_.IsAt("json") && session_.OnServer().IsMariaDb();
    const TypeName type = ReadTypeName(in_, session_);
    collating_.charset = type.charset;
    if (type.is_serial) {
      MakeSerial();
    }
    while (ReadCollating() || ReadValueRule() || ReadConstraint() || ReadStorage()) {
    }
    const bool inherits = collating_.charset.empty() && collating_.collation.empty();
    const bool is_binary = inherits ? holds_bytes && !is_json_text : collating_.IsBinary();
    column_.facts.type = sql::ReadMysqlType(is_binary ? AsBytes(type.stored) : type.stored);
    column_.type_sql = type.sql + storage_ + CollatingSql() + generation_;
    column_.attributes_sql += checks_;
    column_.characters = type.characters;
    column_.collating = is_json_text && inherits ? Collating{"utf8mb4", "utf8mb4_bin"} : collating_;
    if (compares_bytes_ && collating_.collation.empty()) {
      column_.collating.collation = "bin";
    }
    return std::move(column_);
  }

 private:
  void Add(std::string_view sql) { column_.attributes_sql.append(" ").append(sql); }

  void MakeSerial() {
    column_.facts.nullable = false;
    column_.facts.auto_increment = true;
    column_.is_unique = true;
    Add("NOT NULL AUTO_INCREMENT UNIQUE");
  }

  bool ReadCollating() {
    const std::string word = in_.AcceptOneOf("binary ascii unicode byte");
    if (word == "binary") {
      compares_bytes_ = true;
    } else if (word == "byte") {
      collating_.charset = "binary";
    } else if (!word.empty()) {
      collating_.charset = word == "ascii" ? "latin1" : "ucs2";
    }
    return !word.empty() || collating_.Read(in_);
  }

  [[nodiscard]] std::string CollatingSql() const {
    if (!compares_bytes_ || !collating_.collation.empty()) {
      return collating_.Sql(session_);
    }
    return collating_.charset.empty()
               ? " BINARY"
               : " CHARACTER SET " + Identifier(collating_.charset) + " BINARY";
  }

  bool ReadValueRule() {
    if (in_.Accept("not null")) {
      in_.Accept("enable");
      column_.facts.nullable = false;
      Add("NOT NULL");
    } else if (in_.Accept("null")) {
      column_.facts.nullable = column_.says_null = true;
      Add("NULL");
    } else if (in_.Accept("default")) {
      column_.default_value = ReadOperand(in_, session_);
    } else if (in_.Accept("on update")) {
      column_.facts.follows_clock = true;
      Add("ON UPDATE " + ReadOperand(in_, session_).sql);
    } else if (in_.Accept("auto_increment")) {
      column_.facts.auto_increment = true;
      column_.facts.nullable = false;
      Add("AUTO_INCREMENT");
    } else if (in_.Accept("serial default value")) {
      MakeSerial();
    } else if (in_.Accept("generated always as") || in_.Accept("as")) {
      column_.facts.generated = true;
      generation_ = " GENERATED ALWAYS AS " + ReadGroup(in_, session_).sql;
      const std::string kept = in_.AcceptOneOf("virtual stored persistent");
      generation_ += kept.empty() || kept == "virtual" ? " VIRTUAL" : " STORED";
    } else {
      return false;
    }
    return true;
  }

  bool ReadConstraint() {
    const std::string name = ReadConstraintName(in_);
    if (in_.Accept("primary key") || in_.Accept("key")) {
      column_.is_primary = true;
      Add("PRIMARY KEY");
    } else if (in_.Accept("unique key") || in_.Accept("unique")) {
      column_.is_unique = true;
      Add("UNIQUE");
    } else if (in_.IsAt("check")) {
      column_.checks.push_back(name);
      checks_ += name.empty() ? " " : " CONSTRAINT " + Identifier(name) + " ";
      checks_ += ReadCheck(in_, session_);
    } else if (in_.IsAt("references")) {
      ForeignKeySpec link{.name = name, .columns = {column_.facts.name}};
      ReadReference(in_, link);
      // Before version 9, MySQL reads it and does nothing.
      if (session_.OnServer().IsMariaDb() || session_.OnServer().Version() >= 90000) {
        column_.link = std::move(link);
      }
    } else {
      return false;
    }
    return true;
  }

  bool ReadStorage() {
    if (in_.Accept("comment")) {
      Add("COMMENT " + Literal(in_.TakeString()));
    } else if (in_.Peek().IsOneOf("visible invisible")) {
      Add(in_.Take().text);
    } else if (in_.Accept("srid")) {
      Add("SRID " + in_.TakeNumber());
    } else if (in_.Accept("ref_system_id =")) {
      storage_ = " REF_SYSTEM_ID = " + in_.TakeNumber();
    } else if (in_.Accept("compressed = zlib") || in_.Accept("compressed")) {
      storage_ = " COMPRESSED";
    } else if (!in_.AcceptOneOf("column_format storage engine_attribute secondary_engine_attribute")
                    .empty()) {
      in_.TakeSetting();
    } else {
      return in_.Accept("not secondary");
    }
    return true;
  }

  Cursor& in_;
  const Session& session_;
  ColumnSpec column_;
  Collating collating_;
  bool compares_bytes_ = false;
  std::string storage_;
  std::string generation_;
  std::string checks_;
};

}  // namespace

ColumnSpec ReadColumn(Cursor& in, const Session& session, bool holds_bytes) {
  return ColumnReader(in, session).Run(holds_bytes);
}

bool Collating::Read(Cursor& in) {
  if (in.Accept("character set") || in.Accept("char set") || in.Accept("charset")) {
    charset = LowerCase(in.TakeSetting());
  } else if (in.Accept("collate")) {
    collation = LowerCase(in.TakeSetting());
    resets = collation == "default";
    collation.resize(resets ? 0 : collation.size());
  } else {
    return false;
  }
  return true;
}

std::string Collating::Collation(const Session& session) const {
  return collation.empty() && !charset.empty() ? session.CollationOfCharset(charset) : collation;
}

std::string Collating::Sql(const Session& session) const {
  const std::string named = Collation(session);
  if (resets && named.empty()) {
    return " COLLATE DEFAULT";
  }
  return (charset.empty() ? "" : " CHARACTER SET " + Identifier(charset)) +
         (named.empty() ? "" : " COLLATE " + Identifier(named));
}

}  // namespace trailgate::mysql::ddl
