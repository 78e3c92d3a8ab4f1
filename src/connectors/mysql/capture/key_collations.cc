#include "connectors/mysql/capture/key_collations.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/text.h"
#include "connectors/mysql/catalog.h"

namespace trailgate::mysql {
namespace {

constexpr std::int32_t kFirstBeyondPlane0 = 0x10000;
constexpr std::int32_t kLastCodePoint = 0x10FFFF;

// The bytes by which a collation compares each character, and the reverse.
struct Weights {
  std::map<std::int32_t, std::string> of_character;
  std::unordered_map<std::string, std::int32_t> spokesmen;
};

// Writes SQL for texts in one collation.
struct CollatedSql {
  std::string collation;

  [[nodiscard]] std::string Text(std::string_view sql) const {
    return fmt::format("CONVERT({} USING {}) COLLATE {}", sql,
                       Identifier(collation.substr(0, collation.find('_'))), Identifier(collation));
  }

  [[nodiscard]] std::string Weight(std::string_view sql) const {
    return fmt::format("WEIGHT_STRING({})", Text(sql));
  }
};

std::string CharacterSql(std::string_view code) {
  return fmt::format("CONVERT(UNHEX(LPAD(HEX({}), 8, '0')) USING utf32)", code);
}

std::string Utf8Of(std::int32_t character) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const utf8proc_ssize_t size = utf8proc_encode_char(character, bytes.data());
  return {bytes.begin(), bytes.begin() + size};
}

// Leaves out surrogates, Hangul syllables, which differ from each other in every collation, and
// what the character set lacks.
void ReadPlane(Connection& connection, const CollatedSql& sql, int plane, Weights& weights) {
  const Result result = connection.Execute(fmt::format(
      R"(WITH RECURSIVE byte AS (SELECT 0 AS n UNION ALL SELECT n + 1 FROM byte WHERE n < 255)
         SELECT code, {} AS weight
         FROM (SELECT {} * 65536 + a.n * 256 + b.n AS code FROM byte a, byte b) AS codes
         WHERE code NOT BETWEEN 44032 AND 57343
           AND HEX(CONVERT({} USING utf32)) = LPAD(HEX(code), 8, '0'))",
      sql.Weight(CharacterSql("code")), plane, sql.Text(CharacterSql("code"))));
  for (const ResultRow& row : result.Rows()) {
    weights.of_character[static_cast<std::int32_t>(row.Integer("code"))] = row.Text("weight");
  }
}

// Lower case stands for the rest where it can, as most keys are then spelled as they fold.
void ChooseSpokesmen(Weights& weights) {
  for (const bool takes_capitals : {false, true}) {
    for (const auto& [character, weight] : weights.of_character) {
      if (takes_capitals || utf8proc_tolower(character) == character) {
        weights.spokesmen.try_emplace(weight, character);
      }
    }
  }
}

// Empty unless `weight` is that of several characters in a row, as ß may weigh as much as ss.
std::optional<std::string> SpellInPieces(const Weights& weights, const std::string& weight) {
  std::string text;
  std::size_t start = 0;
  for (std::size_t end = 1; end <= weight.size(); ++end) {
    const auto piece = weights.spokesmen.find(weight.substr(start, end - start));
    if (piece != weights.spokesmen.end()) {
      text += Utf8Of(piece->second);
      start = end;
    }
  }
  return start == weight.size() ? std::optional(text) : std::nullopt;
}

std::string FoldOf(std::int32_t first, std::int32_t last, const std::string& text) {
  return Utf8Of(first) + Utf8Of(last) + text + Collation::kEndOfFold;
}

std::string ReadFolds(Connection& connection, const CollatedSql& sql, bool weights_add_up) {
  const std::string first_beyond = CharacterSql(std::to_string(kFirstBeyondPlane0));
  const Result beyond = connection.Execute(
      fmt::format("SELECT {0} = {1} AS is_one, {0} <> '?' AS is_there", sql.Text(first_beyond),
                  sql.Text(CharacterSql(std::to_string(kFirstBeyondPlane0 + 1)))));
  const bool rest_is_one = beyond.First().Flag("is_one");
  Weights weights;
  ReadPlane(connection, sql, 0, weights);
  if (!rest_is_one) {
    ReadPlane(connection, sql, 1, weights);
  } else if (beyond.First().Flag("is_there")) {
    weights.of_character[kFirstBeyondPlane0] =
        connection.Execute("SELECT " + sql.Weight(first_beyond) + " AS w").First().Text("w");
  }
  ChooseSpokesmen(weights);
  std::string folds;
  for (const auto& [character, weight] : weights.of_character) {
    const std::optional<std::string> pieces =
        weights_add_up ? SpellInPieces(weights, weight) : std::nullopt;
    const std::string text = pieces.value_or(Utf8Of(weights.spokesmen.at(weight)));
    if (rest_is_one && character == kFirstBeyondPlane0) {
      folds += FoldOf(character, kLastCodePoint, text);
    } else if (text != Utf8Of(character)) {
      folds += FoldOf(character, character, text);
    }
  }
  return folds;
}

// How many pairs of letters do not weigh what the two do apart: some, if a language takes them for
// one letter, and all, if accents or case are weighed in a later pass.
std::int64_t CountSpecialPairs(Connection& connection, const CollatedSql& sql) {
  const Result result = connection.Execute(fmt::format(
      R"(WITH RECURSIVE letter AS (SELECT 97 AS n UNION ALL SELECT n + 1 FROM letter WHERE n < 122)
         SELECT COUNT(*) AS pairs FROM letter a, letter b WHERE {} <> CONCAT({}, {}))",
      sql.Weight(fmt::format("CONCAT({}, {})", CharacterSql("a.n"), CharacterSql("b.n"))),
      sql.Weight(CharacterSql("a.n")), sql.Weight(CharacterSql("b.n"))));
  return result.First().Integer("pairs");
}

Collation::Certainty CertaintyOf(const std::string& name, bool has_special_pairs) {
  const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  if (has_special_pairs) {
    const bool is_for_no_language = has("mb4_0900_a") || has("_uca1400_a") || has("1400_nopad_a");
    return is_for_no_language ? Collation::Certainty::kPlainText : Collation::Certainty::kNoText;
  }
  // These weigh each character by itself.
  return has("_general_") || has("_unicode_") || has("latin1_") ? Collation::Certainty::kAllText
                                                                : Collation::Certainty::kPlainText;
}

Collation ReadCollation(Connection& connection, const std::string& name) {
  const CollatedSql sql{name};
  const Result padding =
      connection.Execute(fmt::format("SELECT {} = {} AS pads", sql.Text("'a'"), sql.Text("'a '")));
  Collation collation{.name = name,
                      .ignores_trailing_spaces = padding.First().Flag("pads"),
                      .certainty = Collation::Certainty::kAllText};
  if (!name.ends_with("_bin")) {
    constexpr std::int64_t kMostPairsOfALanguage = 100;
    const std::int64_t pairs = CountSpecialPairs(connection, sql);
    collation.certainty = CertaintyOf(name, pairs != 0);
    collation.folds = std::make_shared<const std::string>(
        ReadFolds(connection, sql, pairs <= kMostPairsOfALanguage));
  }
  return collation;
}

// Reading one takes a good part of a second, and keys are read again after every schema change.
Collation KnownCollation(Connection& connection, const std::string& name) {
  static std::mutex mutex;
  static std::map<std::pair<int, std::string>, Collation> known;
  const std::scoped_lock lock(mutex);
  const std::pair<int, std::string> key(connection.Version(), name);
  if (!known.contains(key)) {
    known.emplace(key, ReadCollation(connection, name));
  }
  return known.at(key);
}

}  // namespace

Collation KeyCollation(Connection& connection, const std::string& type,
                       const std::string& collation) {
  const bool is_free_text =
      !collation.empty() && !type.starts_with("enum") && !type.starts_with("set");
  return is_free_text ? KnownCollation(connection, collation)
                      : Collation{.name = "binary", .certainty = Collation::Certainty::kAllText};
}

std::vector<Collation> ReadKeyCollations(Connection& connection, const TableName& table,
                                         const std::vector<std::string>& columns) {
  std::vector<Collation> collations(columns.size());
  for (const CatalogColumn& column : ReadColumns(connection, table)) {
    for (std::size_t part = 0; part < columns.size(); ++part) {
      if (EqualsIgnoreCase(columns[part], column.name)) {
        collations[part] = KeyCollation(connection, column.type.native, column.collation);
      }
    }
  }
  return collations;
}

}  // namespace trailgate::mysql
