#include "connectors/mysql/ddl/type_name.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "connectors/mysql/quoting.h"
#include "connectors/mysql/types.h"

namespace trailgate::mysql::ddl {
namespace {

struct Synonym {
  std::string_view phrase;
  std::string_view name;
};

// Each comes before those that it starts with.
constexpr auto kSynonyms = std::to_array<Synonym>({
    {"integer", "int"},
    {"int1", "tinyint"},
    {"int2", "smallint"},
    {"int3", "mediumint"},
    {"middleint", "mediumint"},
    {"int4", "int"},
    {"int8", "bigint"},
    {"dec", "decimal"},
    {"numeric", "decimal"},
    {"fixed", "decimal"},
    {"float4", "float"},
    {"float8", "double"},
    {"double precision", "double"},
    {"character varying", "varchar"},
    {"char varying", "varchar"},
    {"varcharacter", "varchar"},
    {"character", "char"},
    {"nchar varchar", "varchar"},
    {"nchar varying", "varchar"},
    {"nvarchar", "varchar"},
    {"nchar", "char"},
    {"long varbinary", "mediumblob"},
    {"long varchar", "mediumtext"},
    {"long varcharacter", "mediumtext"},
    {"long character varying", "mediumtext"},
    {"long char varying", "mediumtext"},
    {"long", "mediumtext"},
    {"geomcollection", "geometrycollection"},
});

constexpr std::string_view kTypeNames =
    "tinyint smallint mediumint int bigint serial bool boolean decimal float double real bit year "
    "date time datetime timestamp char varchar binary varbinary tinytext text mediumtext longtext "
    "tinyblob blob mediumblob longblob enum set json uuid inet4 inet6 vector geometry point "
    "linestring polygon multipoint multilinestring multipolygon geometrycollection";

// MariaDB's JSON is text, which MySQL's JSON would alter. Each product reads one of these comments.
constexpr std::string_view kMariaJsonSql =
    "/*M! json */ /*!80000 longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin */";

struct IntegerWidth {
  std::string_view name;
  std::uint64_t with_sign;
  std::uint64_t without_sign;
};

constexpr auto kIntegerWidths = std::to_array<IntegerWidth>({{"tinyint", 4, 3},
                                                             {"smallint", 6, 5},
                                                             {"mediumint", 9, 8},
                                                             {"int", 11, 10},
                                                             {"bigint", 20, 20}});

struct WrittenType {
  std::string name;
  std::vector<std::uint64_t> numbers;
  std::vector<std::string> labels;
  bool is_unsigned = false;
  bool fills_zeros = false;

  [[nodiscard]] std::uint64_t First(std::uint64_t otherwise) const {
    return numbers.empty() ? otherwise : numbers.front();
  }
};

std::string ReadBaseName(Cursor& in) {
  for (const Synonym& synonym : kSynonyms) {
    if (in.Accept(synonym.phrase)) {
      return std::string(synonym.name);
    }
  }
  return in.ExpectOneOf(kTypeNames);
}

void ReadParameter(Cursor& in, WrittenType& type) {
  if (IsAmong(type.name, "enum set")) {
    std::string label = in.TakeString();
    label.erase(label.find_last_not_of(' ') + 1);
    type.labels.push_back(Literal(label));
    return;
  }
  const std::string digits = in.TakeNumber();
  std::from_chars(digits.data(), digits.data() + digits.size(), type.numbers.emplace_back());
}

WrittenType ReadWrittenType(Cursor& in) {
  WrittenType type{.name = ReadBaseName(in)};
  if (in.Accept("(")) {
    do {
      ReadParameter(in, type);
    } while (in.Accept(","));
    in.Expect(")");
  }
  while (in.Peek().IsOneOf("signed unsigned zerofill")) {
    type.fills_zeros |= in.IsAt("zerofill");
    type.is_unsigned |= !in.Take().IsOneOf("signed");
  }
  return type;
}

// MySQL has shown no widths since 8.0.19, but for those that mean something.
void SettleInteger(WrittenType& type, const IntegerWidth& width, const Server& server) {
  const bool is_flag = type.name == "tinyint" && type.First(0) == 1 && !type.is_unsigned;
  if (!server.IsMariaDb() && server.Version() >= 80019 && !type.fills_zeros && !is_flag) {
    type.numbers.clear();
  } else if (type.First(0) == 0) {
    type.numbers = {type.is_unsigned ? width.without_sign : width.with_sign};
  }
}

struct LongSize {
  std::string_view prefix;
  std::uint64_t bytes;
};

constexpr auto kLongSizes = std::to_array<LongSize>(
    {{"tiny", 0xFF}, {"", 0xFFFF}, {"medium", 0xFFFFFF}, {"long", 0xFFFFFFFF}});
constexpr std::uint64_t kMostVarcharBytes = 0xFFFF;

// The smallest TEXT or BLOB that holds so many.
std::string LongTypeFor(const std::string& name, std::uint64_t bytes) {
  const auto* const size = std::ranges::lower_bound(
      kLongSizes, std::min(bytes, kLongSizes.back().bytes), {}, &LongSize::bytes);
  return std::string(size->prefix) + name;
}

std::uint64_t MostBytesOfCharacter(const std::string& collation) {
  const std::string charset = collation.substr(0, collation.find('_'));
  if (charset.empty() || IsAmong(charset, "utf8mb4 utf16 utf16le utf32 gb18030")) {
    return 4;
  }
  if (IsAmong(charset, "utf8 utf8mb3 ujis eucjpms")) {
    return 3;
  }
  return IsAmong(charset, "ucs2 big5 cp932 euckr gb2312 gbk sjis") ? 2 : 1;
}

void SettleNumber(WrittenType& type, const Session& session) {
  constexpr std::uint64_t kMostFloatBits = 24;
  if (type.name == "serial") {
    type = {.name = "bigint", .is_unsigned = true};
  } else if (IsAmong(type.name, "bool boolean")) {
    type = {.name = "tinyint", .numbers = {1}};
  } else if (type.name == "real") {
    type.name = session.TakesRealAsFloat() ? "float" : "double";
  } else if (type.name == "float" && type.numbers.size() == 1) {
    type.name = type.First(0) > kMostFloatBits ? "double" : "float";
    type.numbers.clear();
  } else if (type.name == "decimal") {
    type.numbers.resize(2);
    type.numbers[0] = type.numbers[0] == 0 ? 10 : type.numbers[0];
  }
  const auto* const width = std::ranges::find(kIntegerWidths, type.name, &IntegerWidth::name);
  if (width != kIntegerWidths.end()) {
    SettleInteger(type, *width, session.OnServer());
  }
}

void SettleOther(WrittenType& type, const Server& server) {
  if (IsAmong(type.name, "bit char binary")) {
    type.numbers = {type.First(1)};
  } else if (type.name == "year" && server.IsMariaDb()) {
    type.numbers = {type.First(4)};
  } else if (type.name == "year" ||
             (IsAmong(type.name, "time datetime timestamp text blob") && type.First(0) == 0)) {
    type.numbers.clear();
  }
}

std::string SpellType(const WrittenType& type) {
  std::string text = type.name;
  if (!type.numbers.empty() || !type.labels.empty()) {
    text += fmt::format("({}{})", fmt::join(type.numbers, ","), fmt::join(type.labels, ","));
  }
  return text + (type.is_unsigned ? " unsigned" : "") + (type.fills_zeros ? " zerofill" : "");
}

}  // namespace

TypeName ReadTypeName(Cursor& in, const Session& session) {
  TypeName name{.is_serial = in.IsAt("serial")};
  if (in.Accept("national") || in.Peek().IsOneOf("nchar nvarchar")) {
    name.charset = "utf8mb3";
  }
  WrittenType type = ReadWrittenType(in);
  SettleNumber(type, session);
  SettleOther(type, session.OnServer());
  name.stored = name.sql = SpellType(type);
  name.characters = IsAmong(type.name, "text varchar") ? type.First(0) : 0;
  const bool is_mariadb = session.OnServer().IsMariaDb();
  if (IsAmong(type.name, "text blob") && !type.numbers.empty()) {
    name.stored = LongTypeFor(type.name, type.First(0));
  } else if (type.name == "varbinary" && type.First(0) > kMostVarcharBytes) {
    name.stored = LongTypeFor("blob", type.First(0));
  } else if (type.name == "json" && is_mariadb) {
    name.stored = "longtext";
    name.sql = kMariaJsonSql;
  } else if (type.name == "geometrycollection" && !is_mariadb) {
    name.stored = "geomcollection";
  }
  return name;
}

std::string SizedFor(const std::string& stored, std::uint64_t characters,
                     const std::string& collation) {
  const std::uint64_t bytes = characters * MostBytesOfCharacter(collation);
  const bool stays = stored.starts_with("var") && (bytes <= kMostVarcharBytes || collation.empty());
  if (characters == 0 || stays) {
    return stored;
  }
  return LongTypeFor(collation == "binary" ? "blob" : "text", bytes);
}

std::string Converted(const std::string& stored, const std::string& from_collation,
                      const std::string& to_collation) {
  for (const LongSize& size : kLongSizes) {
    if (stored == std::string(size.prefix) + "text") {
      return SizedFor(stored, size.bytes / MostBytesOfCharacter(from_collation), to_collation);
    }
  }
  return stored;
}

std::string AsBytes(const std::string& stored) {
  const std::string base = BaseTypeName(stored);
  if (!base.ends_with("char") && !base.ends_with("text")) {
    return stored;
  }
  return std::string(stored).replace(base.size() - 4, 4,
                                     base.ends_with("char") ? "binary" : "blob");
}

}  // namespace trailgate::mysql::ddl
