#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "expr/comparer.h"
#include "expr/date_format.h"
#include "expr/functions.h"

namespace trailgate {
namespace {

constexpr std::int32_t kMostPlaces = 6;

Traits Suiting(const ColumnType& target, std::int32_t places, const Location& where) {
  Traits traits{.type = TypeOf(target.logical), .where = where, .suits_target = true};
  traits.type.scale = std::min(places, kMostPlaces);
  return traits;
}

// One format and value of a @DATE.
class DateInput {
 public:
  DateInput(const Call& call, std::size_t index, LogicalType type)
      : written_(call.Literal(index, "a date format")),
        format_(written_, call.Operand(index).where),
        type_(type),
        width_(format_.Width()) {
    if (format_.RepeatsMonth()) {
      throw Error(ErrorCode::kInvalidInput, "this date format reads the month twice",
                  "write MI for the minutes", call.Operand(index).where);
    }
  }

  [[nodiscard]] bool GivesYear() const {
    return type_ != LogicalType::kTime && format_.GivesYear();
  }

  void Read(std::string_view text, const Node& call, DateFields& fields) {
    text = WithoutOuterSpaces(text);
    if (IsTemporal(type_) || format_.IsStandard()) {
      const auto moment = type_ == LogicalType::kTime ? ParseTimeOfDay(text) : ParseMoment(text);
      if (moment && IsFinite(*moment)) {
        format_.Copy(*moment, fields);
        return;
      }
    }
    if (IsNumeric(type_) && text.size() < width_) {
      text = padded_.assign(width_ - text.size(), '0').append(text);
    }
    if (!format_.Read(text, fields)) {
      throw call.Invalid(
          fmt::format("{} does not fit the date format {}", Shown(text), Shown(written_)),
          "correct the format, or test first with @COLTEST(@DATE(...), INVALID)");
    }
  }

 private:
  std::string written_;
  DateFormat format_;
  LogicalType type_;
  std::size_t width_;
  std::string padded_;
};

// PostgreSQL's infinity has no fields, but a column of dates can hold it.
std::optional<Moment> SoleInfinity(const StrictCall& given) {
  const bool may_be = given.Count() == 1 && given.Text(0).ends_with('y');
  return may_be ? ParseMoment(given.Text(0)) : std::nullopt;
}

Moment Collect(std::vector<DateInput>& inputs, const StrictCall& given) {
  DateFields fields;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].Read(given.Text(i), given, fields);
  }
  if (const std::optional<Moment> moment = fields.Combined()) {
    return *moment;
  }
  std::string values = Shown(given.Text(0));
  for (std::size_t i = 1; i < given.Count(); ++i) {
    values += ", " + Shown(given.Text(i));
  }
  throw given.Invalid(fmt::format("there is no date or time {} in the years 1 to 9999", values),
                      "correct the value, or test first with @COLTEST(@DATE(...), INVALID)");
}

std::int64_t WholeSecondsBetween(const Moment& from, const Moment& to) {
  const std::int64_t seconds = UnixSeconds(to) - UnixSeconds(from);
  if (seconds > 0 && to.microsecond < from.microsecond) {
    return seconds - 1;
  }
  return seconds < 0 && to.microsecond > from.microsecond ? seconds + 1 : seconds;
}

}  // namespace

NodePtr ForTimeTarget(NodePtr node, const ColumnType& target) {
  Traits traits = Suiting(target, kMostPlaces, node->traits.where);
  return std::make_unique<StrictCall>(
      std::move(traits), Only(std::move(node)), [](StrictCall& given) {
        const LogicalType type = given.Logical();
        const Moment moment = ReadMoment(given, given.Text(0), type == LogicalType::kTime);
        if (type == LogicalType::kDate && moment != Moment{moment.year, moment.month, moment.day}) {
          throw given.Invalid(
              fmt::format("a column of dates cannot hold the time in {}", Shown(given.Text(0))),
              "drop the time with @DATE('YYYY-MM-DD', 'YYYY-MM-DD', value)");
        }
        AppendCanonical(moment, type, kMostPlaces, given.Scratch());
        return std::string_view(given.Scratch());
      });
}

NodePtr CompileDate(Call& call) {
  if (call.Count() % 2 == 0) {
    throw call.Mistake(
        "the last format of this @DATE has no value",
        "write @DATE('output', 'input', value), with a value after each input format");
  }
  const DateFormat output(call.Literal(0, "a date format"), call.Operand(0).where);
  std::vector<NodePtr> values;
  std::vector<DateInput> inputs;
  for (std::size_t i = 1; i < call.Count(); i += 2) {
    values.push_back(call.Argument(i + 1));
    inputs.emplace_back(call, i, values.back()->Logical());
  }

  const ColumnType* const target = call.TimeTarget();
  const bool needs_year =
      target != nullptr ? target->logical != LogicalType::kTime : output.NeedsYear();
  if (needs_year && std::ranges::none_of(inputs, &DateInput::GivesYear)) {
    throw call.Mistake("the result of this @DATE needs a year, but no input gives one",
                       "add an input, such as 'YYYY', 2024");
  }
  if (target == nullptr) {
    return call.Strict(output.IsCount() ? LogicalType::kInteger : LogicalType::kText,
                       std::move(values), [output, inputs](StrictCall& given) mutable {
                         output.Append(Collect(inputs, given), given.Scratch());
                         return std::string_view(given.Scratch());
                       });
  }
  return std::make_unique<StrictCall>(
      Suiting(*target, target->scale, call.Where()), std::move(values),
      [inputs, needs_year](StrictCall& given) mutable {
        const std::optional<Moment> infinity = needs_year ? SoleInfinity(given) : std::nullopt;
        AppendCanonical(infinity ? *infinity : Collect(inputs, given), given.Logical(),
                        given.traits.type.scale, given.Scratch());
        return std::string_view(given.Scratch());
      });
}

NodePtr CompileDateDiff(Call& call) {
  const bool in_days = call.Keyword(0, {"DD", "SS"}) == "DD";
  std::vector<NodePtr> dates = Only(call.Argument(1));
  dates.push_back(call.Argument(2));
  return call.Strict(LogicalType::kInteger, std::move(dates), [in_days](StrictCall& given) {
    const Moment from = ReadMoment(given, given.Text(0), false);
    const Moment to = ReadMoment(given, given.Text(1), false);
    if (!IsFinite(from) || !IsFinite(to)) {
      throw given.Invalid("@DATEDIFF cannot count to or from infinity",
                          "test for it first, as in @IF(column = 'infinity', ...)");
    }
    return given.AppendInteger(in_days ? UnixDays(to) - UnixDays(from)
                                       : WholeSecondsBetween(from, to));
  });
}

NodePtr CompileDateNow(Call& call) {
  call.Owner().NoteContext(Varies::kByChange);
  const ColumnType* const target = call.TimeTarget();
  const Traits traits = target != nullptr ? Suiting(*target, 0, call.Where())
                                          : call.Returning(LogicalType::kTimestamp);
  return MakeReader(traits, [type = traits.type.logical, printed = std::chrono::sys_seconds()](
                                const ChangeContext&, std::string& text) mutable {
    const auto now = std::chrono::floor<std::chrono::seconds>(Now());
    if (std::exchange(printed, now) != now) {
      text.clear();
      AppendCanonical(ToMoment(now), type, 0, text);
    }
    return Value(text);
  });
}

}  // namespace trailgate
