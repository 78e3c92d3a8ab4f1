#include "connectors/mysql/ddl/expression.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/mysql/ddl/vocabulary.h"
#include "connectors/mysql/quoting.h"

namespace trailgate::mysql::ddl {
namespace {

class Copier {
 public:
  Copier(Cursor& in, const Session& session) : in_(in), session_(session) {}

  // Copies what has been taken since the mark `start`.
  Expression CopyFrom(std::size_t start) {
    const std::size_t end = in_.Mark();
    copy_.tokens = in_.Since(start);
    for (in_.Seek(start); in_.Mark() < end;) {
      CopyNext();
    }
    return std::move(copy_);
  }

  std::string CopyPartitioning() {
    bool is_in_list = false;
    while (!in_.AtEnd()) {
      if (in_.Peek().IsOneOf("partition subpartition") && in_.Peek(1).IsName() &&
          !in_.Peek(1).IsOneOf("by partitions if")) {
        Append(LowerCase(in_.Take().text));
        Append(Identifier(in_.TakeName()));
        is_in_list = true;
      } else if (is_in_list && SkipPlacement()) {
        continue;
      } else if (in_.Peek().IsOneOf(kPartitionWords)) {
        Append(LowerCase(in_.Take().text));
      } else {
        CopyNext();
      }
    }
    return std::move(copy_.sql);
  }

 private:
  using enum Token::Kind;

  bool SkipPlacement() {
    const bool is_there = in_.Accept("data directory") || in_.Accept("index directory") ||
                          in_.Accept("storage engine") ||
                          !in_.AcceptOneOf("engine tablespace connection nodegroup").empty();
    if (is_there) {
      in_.TakeSetting();
    }
    return is_there;
  }

  void Append(std::string_view text) {
    copy_.sql.append(copy_.sql.empty() ? "" : " ").append(text);
  }

  void CopyNext() {
    const Token& token = in_.Take();
    if (token.kind == kString) {
      Append(Literal(token.text));
    } else if (token.IsName()) {
      CopyName(token);
    } else if (token.kind != kSymbol || token.IsOneOf(kOperators)) {
      Append(token.text);
    } else {
      in_.Refuse(token.text == "@" ? "it reads a variable"
                                   : fmt::format("it has the operator {}", token.text));
    }
  }

  void CopyName(const Token& name) {
    if (in_.Accept(".")) {
      // The copy's table may have another name.
      if (in_.Peek(1).IsOneOf("(")) {
        in_.Refuse(fmt::format("it calls a function of database {}", name.text));
      }
      return;
    }
    copy_.is_volatile |=
        name.IsOneOf(kVolatileFunctions) && (in_.IsAt("(") || name.IsOneOf(kBareFunctions));
    copy_.reads_clock |= name.IsOneOf(kClockFunctions);
    if (name.IsOneOf("select") || (name.IsOneOf("next previous") && in_.IsAt("value for"))) {
      in_.Refuse("it reads another table or a sequence");
    } else if (name.IsOneOf(kExpressionWords) && !name.IsOneOf(kPureFunctions)) {
      Append(LowerCase(name.text));
    } else if (in_.Accept("(")) {
      CopyCall(name);
    } else if (IsIntroducer(name)) {
      const Token& value = in_.Take();
      Append(name.text);
      Append(value.kind == kBits ? value.text : StringAsBytes(value.text));
    } else {
      const bool is_keyword = name.IsOneOf(kExpressionWords) || name.IsOneOf(kBareFunctions);
      Append(is_keyword ? LowerCase(name.text) : Identifier(name.text));
    }
  }

  [[nodiscard]] bool IsIntroducer(const Token& word) const {
    return word.kind == kWord && word.text.starts_with('_') &&
           (in_.Peek().kind == kString || in_.Peek().kind == kBits);
  }

  // The bytes that the client sent may not have been UTF-8, and so may not be these.
  std::string StringAsBytes(const std::string& text) {
    copy_.is_volatile |= !IsAsciiText(text);
    return IsAsciiText(text) ? Literal(text) : fmt::format("x'{}'", ToHex(text));
  }

  void CopyCall(const Token& name) {
    if (!name.IsOneOf(kPureFunctions) && !name.IsOneOf(kClockFunctions) &&
        !name.IsOneOf(kVolatileFunctions)) {
      in_.Refuse(fmt::format("it calls {}, which is not known to read only its row", name.text));
      return;
    }
    Append(LowerCase(name.text) + "(");
    if (name.IsOneOf("unix_timestamp") && in_.Peek().kind == kString) {
      Append(Literal(session_.AtOffset(in_.TakeString())));
    }
  }

  Cursor& in_;
  const Session& session_;
  Expression copy_;
};

}  // namespace

Expression ReadGroup(Cursor& in, const Session& session) {
  const std::size_t start = in.Mark();
  in.TakeGroup();
  return Copier(in, session).CopyFrom(start);
}

Expression ReadOperand(Cursor& in, const Session& session) {
  const std::size_t start = in.Mark();
  in.AcceptOneOf("+ -");
  if (in.Peek().IsName()) {
    in.Take();
    const Token::Kind next = in.Peek().kind;
    if (next == Token::Kind::kString || next == Token::Kind::kBits) {
      in.Take();
    } else if (in.IsAt("(")) {
      in.TakeGroup();
    }
  } else if (in.Peek().kind == Token::Kind::kSymbol) {
    if (in.IsAt("@")) {
      throw Unparsed("it reads a variable");
    }
    in.TakeGroup();
  } else {
    in.Take();
  }
  return Copier(in, session).CopyFrom(start);
}

std::string ReadPartitioning(Cursor& in, const Session& session) {
  return Copier(in, session).CopyPartitioning();
}

std::string NamesSql(const std::vector<std::string>& names) {
  return "(" + IdentifierList(names) + ")";
}

bool IsAsciiText(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

}  // namespace trailgate::mysql::ddl
