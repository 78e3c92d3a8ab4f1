// Values as each target reads them. A column of SQLite's can hold any text, whatever its type.

#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "connectors/json/connect_value.h"
#include "connectors/json/text.h"
#include "connectors/mysql/target/literals.h"
#include "connectors/sqlite/stored_value.h"
#include "expr/decimal.h"
#include "expr/moment.h"
#include "fuzzing.h"
#include "mapping/canonical_forms.h"
#include "mapping/conversion.h"
#include "mapping/value_likeness.h"
#include "mapping/value_order.h"
#include "model/number_text.h"

namespace trailgate {
namespace {

// Each logical type, without limits and with.
const std::vector<ColumnType>& FuzzedTypes() {
  static const std::vector<ColumnType> types = [] {
    std::vector<ColumnType> all;
    for (int number = 0; number <= static_cast<int>(kLastLogicalType); ++number) {
      const auto logical = static_cast<LogicalType>(number);
      all.push_back({.logical = logical});
      all.push_back({.logical = logical, .length = 6, .scale = 2, .padded = true, .loose = true});
    }
    return all;
  }();
  return types;
}

// Removes a byte, by which it chooses one of `count`.
std::size_t TakeChoice(std::string_view& input, std::size_t count) {
  const std::size_t choice = input.empty() ? 0 : static_cast<std::uint8_t>(input.front());
  input.remove_prefix(input.empty() ? 0 : 1);
  return choice % count;
}

void ReadNumber(std::string_view input) {
  Decimal number;
  if (number.Parse(input)) {
    std::string printed;
    number.Print(printed);
    Promise(!ParseNumber(input) || ParseNumber(printed) == ParseNumber(input));
  }
}

void ReadMoment(std::string_view input) {
  std::ignore = ParseTimeOfDay(input);
  if (const std::optional<Moment> moment = ParseMoment(input)) {
    std::string printed;
    AppendCanonical(*moment, LogicalType::kTimestamp, ColumnType::kUnlimited, printed);
    Promise(ParseMoment(printed) == moment);
  }
}

void CompareAsVerifyDoes(std::string_view input) {
  std::string canonical;
  Promise(AppendCanonicalJson(input, canonical) || canonical.empty());
  const std::string_view first = TakeUpTo('|', input);
  for (const ColumnType& type : FuzzedTypes()) {
    ValueLikeness(type, type, false).Append(first, canonical);
    if (HasOrder(type.logical)) {
      const std::strong_ordering order = CompareValues(type.logical, first, input);
      Promise((0 <=> order) == CompareValues(type.logical, input, first));
    }
    if (CanBeAdded(type.logical)) {
      std::ignore = AddDifference(type.logical, first, input, first);
    }
  }
}

void ConvertForEachTarget(std::string_view input) {
  const ColumnType& from = FuzzedTypes()[TakeChoice(input, FuzzedTypes().size())];
  Storage storage;
  for (const ColumnType& to : FuzzedTypes()) {
    std::ignore = storage.Copy(Conversion(from, to).Apply(input, storage).value_or(""));
  }
  using enum sqlite::Affinity;
  for (const sqlite::Affinity affinity : {kNone, kText, kInteger, kNumeric, kReal}) {
    std::ignore = sqlite::StoredValue(input, from.logical, affinity);
  }
  using Kind = mysql::ColumnFacts::Kind;
  for (const Kind kind : {Kind::kPlain, Kind::kEnum, Kind::kSet, Kind::kYear}) {
    std::string sql;
    std::ignore =
        mysql::AppendValue(sql, Value(input), {.type = from}, {.kind = kind, .labels = {"a", "b"}});
  }
}

void WriteAsJson(std::string_view input) {
  using Kind = json::ConnectType::Kind;
  const auto kind = static_cast<Kind>(TakeChoice(input, static_cast<int>(Kind::kDuration) + 1));
  json::ConnectValueWriter writer;
  for (const bool is_array : {false, true}) {
    MayRefuse([&] {
      std::string out;
      writer.Append(out, {.kind = kind, .is_array = is_array, .precision = 12, .scale = 2}, input);
      // The library takes no number beyond a double's range.
      Promise(nlohmann::json::accept(out) || kind == Kind::kFloat32 || kind == Kind::kFloat64);
    });
  }
  MayRefuse([&] { Promise(nlohmann::json::parse(json::String(input)) == input); });
}

}  // namespace
}  // namespace trailgate

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return trailgate::FuzzOneOf({{'N', trailgate::ReadNumber},
                               {'M', trailgate::ReadMoment},
                               {'V', trailgate::CompareAsVerifyDoes},
                               {'C', trailgate::ConvertForEachTarget},
                               {'J', trailgate::WriteAsJson}},
                              data, size);
}
