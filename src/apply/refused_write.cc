#include "apply/refused_write.h"

#include <fmt/format.h>

#include <vector>

#include "mapping/mapped_row.h"
#include "model/date_text.h"

namespace trailgate {
namespace {

std::string_view NameOf(Operation operation) {
  switch (operation) {
    case Operation::kInsert:
      return "insert";
    case Operation::kUpdate:
      return "update";
    default:
      return "delete";
  }
}

std::string DescribeStep(const WritePlan& plan, const WriteStep& step) {
  if (const auto* const truncate = std::get_if<TruncateStep>(&step)) {
    std::vector<std::string> names;
    names.reserve(truncate->parts.size());
    for (const TruncateStep::Part& part : truncate->parts) {
      names.push_back(ToString(part.table->name));
    }
    return fmt::format("the target refused to truncate {}", fmt::join(names, ", "));
  }
  const auto& rows = std::get<RowStep>(step);
  const WriteShape& shape = *rows.shape;
  const std::vector<WrittenColumn>& shown = shape.match.empty() ? shape.assign : shape.match;
  const std::string which =
      rows.row_count == 1 ? "the row with " + DescribeRow(*shape.table, shown, plan.Row(rows, 0))
                          : fmt::format("{} rows", rows.row_count);
  return fmt::format("table {} refused the {} of {}", ToString(shape.table->name),
                     NameOf(shape.operation), which);
}

std::string CauseOf(const Refusal& refusal) {
  if (!refusal.message.empty()) {
    return refusal.message;
  }
  return refusal.kind == Refusal::Kind::kSeveralRows ? "several rows have that key"
                                                     : "no such row was found";
}

// Empty unless the refused row has one of the values for which there is a rule.
std::string RuleThatHelps(const WritePlan& plan, const Refusal& refusal) {
  const auto* const rows = std::get_if<RowStep>(&plan.steps.at(refusal.step));
  if (rows == nullptr || rows->row_count != 1 || !refusal.sql_state.starts_with("22")) {
    return {};
  }
  const bool is_about_time = refusal.sql_state == "22007" || refusal.sql_state == "22008";
  for (const Value& value : plan.Row(*rows, 0)) {
    if (is_about_time && IsBadDate(value.Text())) {
      return "write REPLACEBADDATE NULL, or REPLACEBADDATE with a date, in the parameter file";
    }
    if (!is_about_time && value.Text().find('\0') != std::string_view::npos) {
      return "write REPLACEBADCHAR ESCAPE, or another of its modes, in the parameter file";
    }
  }
  return {};
}

std::string RemedyFor(const WritePlan& plan, const Refusal& refusal) {
  if (std::string rule = RuleThatHelps(plan, refusal); !rule.empty()) {
    return rule;
  }
  if (!refusal.remedy.empty()) {
    return refusal.remedy;
  }
  switch (refusal.kind) {
    case Refusal::Kind::kDuplicate:
      return "remove the conflicting row from the target, or run trailgate verify with --repair; "
             "then start again";
    case Refusal::Kind::kRowMissing:
      return "restore the row on the target as it was before this change, or run trailgate verify "
             "with --repair; then start again; if a filter has just let it in, log whole rows "
             "with ADD TRANDATA ... ALLCOLS";
    case Refusal::Kind::kSeveralRows:
      return "remove the extra rows, or name a key that is unique with KEYCOLS";
    default:
      return "change the target table so that it takes this row, then start again";
  }
}

std::uint32_t OriginOfRefused(const WritePlan& plan, std::size_t refused_step) {
  std::optional<std::size_t> refused_row;
  std::size_t all_rows = 0;
  for (std::size_t step = 0; step < plan.steps.size(); ++step) {
    if (const auto* const rows = std::get_if<RowStep>(&plan.steps[step])) {
      if (step == refused_step && rows->row_count == 1) {
        refused_row = all_rows;
      }
      all_rows += rows->row_count;
    }
  }
  return refused_row && all_rows == plan.origins.size() ? plan.origins[*refused_row] : 0;
}

}  // namespace

RefusedWrite::RefusedWrite(const WritePlan& plan, const Refusal& refusal)
    : Error(
          ErrorCode::kRowRefused,
          fmt::format("{}: {}", DescribeStep(plan, plan.steps.at(refusal.step)), CauseOf(refusal)),
          RemedyFor(plan, refusal)),
      origin_(OriginOfRefused(plan, refusal.step)) {
  const auto* const rows = std::get_if<RowStep>(&plan.steps[refusal.step]);
  if (rows != nullptr && refusal.kind == Refusal::Kind::kDuplicate) {
    const TargetTable& table = *rows->shape->table;
    if (table.has_other_unique_rules || table.unique_keys.size() > 1 ||
        rows->shape->match_whole_row) {
      suspect_fold_ = table.name;
    }
  }
}

void WriteOrThrow(Target& target, const WritePlan& plan) {
  if (const std::optional<Refusal> refusal = target.Write(plan)) {
    throw RefusedWrite(plan, *refusal);
  }
}

// After an error of the disk, a commit that has failed may stand all the same.
bool EndsConnection(ErrorCode code) {
  return code == ErrorCode::kUnavailable || code == ErrorCode::kStopped ||
         code == ErrorCode::kFenced || code == ErrorCode::kNoSpace || code == ErrorCode::kIo;
}

}  // namespace trailgate
