#include "apply/conflict_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <ranges>
#include <sstream>
#include <utility>

#include "apply/refused_write.h"
#include "db/conflict_table.h"
#include "expr/moment.h"

namespace trailgate {
namespace {

// A conflict matters only until the other side has met it too, so old ones can go.
constexpr std::size_t kMostHashesRemembered = std::size_t{4} * kMostConflictsRecalled;
// In the order of Judgement::Outcome.
constexpr auto kOutcomeNames = std::to_array<std::string_view>(
    {"applied", "merged", "restored", "ignored", "discarded", "failed"});

std::string_view NameOfOutcome(Judgement::Outcome outcome) {
  return kOutcomeNames.at(static_cast<std::size_t>(outcome));
}

std::string_view DeciderOf(const Judgement& judgement) {
  if (judgement.is_in_doubt) {
    return "doubt";
  }
  return judgement.ties.empty() ? "rule" : "tie";
}

// Values need not be UTF-8, as JSON's texts must.
std::string ImageAsJson(const RowLayout& layout, std::span<const Value> image, bool only_key) {
  nlohmann::ordered_json object = nlohmann::ordered_json::object();
  for (std::size_t column = 0; column < image.size(); ++column) {
    const Value& value = image[column];
    if (!value.IsAbsent() && (!only_key || std::ranges::count(layout.key, column) > 0)) {
      object[layout.ColumnAt(column).name] =
          value.IsNull() ? nlohmann::ordered_json() : nlohmann::ordered_json(value.Text());
    }
  }
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string KeyAsJson(const MappedRow& row) {
  return ImageAsJson(*row.layout, row.before.empty() ? row.after : row.before, true);
}

std::uint64_t HashOfTie(std::string_view table, std::string_view key, std::string_view place) {
  return std::hash<std::string>()(fmt::format("{}\n{}\n{}", table, key, place));
}

}  // namespace

// Each deleting transaction may call this for every recalled row, so it makes no stream.
StoredMemories ParseMemories(std::string_view text) {
  StoredMemories stored;
  for (const auto part : std::views::split(text, ' ')) {
    const std::string_view word(part.begin(), part.end());
    const bool is_forgotten = word.starts_with('-');
    std::uint64_t hash = 0;
    if (std::from_chars(word.begin() + (is_forgotten ? 1 : 0), word.end(), hash).ec !=
        std::errc()) {
      continue;
    }
    if (is_forgotten) {
      stored.forgets = hash;
    } else {
      stored.memories.push_back(hash);
    }
  }
  return stored;
}

void ConflictLog::Open(Target& target, const CheckpointKey& key) {
  WriteShape shape{.table = target.OpenConflictTable(key)};
  if (shape.table == nullptr) {
    return;
  }
  for (const ConflictColumn& column : kConflictColumns) {
    const std::size_t index = RequireColumn({std::string(column.name)},
                                            NamesOf(shape.table->columns), shape.table->name, {});
    const LogicalType type = shape.table->columns[index].type.logical;
    shape.assign.push_back({index, type == LogicalType::kOther ? LogicalType::kText : type});
  }
  group_ = key.group_name;
  shape_ = std::make_shared<const WriteShape>(std::move(shape));
  target.ReadLatestConflicts(*shape_->table, [this](std::span<const Value> row) { Recall(row); });
  Keep();
}

// Another Replicat's conflicts were with another site.
void ConflictLog::Recall(std::span<const Value> row) {
  const RecalledConflict entry(row);
  if (entry.group != group_) {
    return;
  }
  std::istringstream places{std::string(entry.ties)};
  for (std::string place; std::getline(places, place);) {
    Remember(HashOfTie(entry.table, entry.key, place));
  }
  const StoredMemories stored = ParseMemories(entry.memories);
  for (const std::uint64_t hash : stored.memories) {
    Remember(hash);
  }
  if (stored.forgets) {
    Drop(*stored.forgets);
  }
}

std::uint64_t ConflictLog::TieOf(const MappedRow& row, const std::string& place) {
  return HashOfTie(ToString(row.layout->table->name), KeyAsJson(row), place);
}

// In the order of kConflictColumns.
void ConflictLog::Add(const MappedRow& row, const BeginRecord& transaction,
                      const Judgement& judgement) {
  const bool is_worth_keeping = judgement.has_loser || !judgement.ties.empty() ||
                                judgement.failure ||
                                judgement.outcome == Judgement::Outcome::kRestored;
  if (judgement.memories.empty() && (!judgement.conflict || !is_worth_keeping)) {
    return;
  }
  AddText(group_);
  AddText(ToString(row.layout->table->name));
  AddText(KeyAsJson(row));
  AddText(judgement.conflict ? NameOfConflict(*judgement.conflict) : "");
  AddText(NameOfOutcome(judgement.outcome));
  AddText(DeciderOf(judgement));
  AddText(std::to_string(transaction.csn));
  AddTime(transaction.commit_time);
  AddTime(Now());
  AddImage(*row.layout, row.before);
  AddImage(*row.layout, row.after);
  AddImage(*row.layout, judgement.found);
  AddText(fmt::to_string(fmt::join(judgement.ties, "\n")));
  AddText(fmt::format("{}{}", fmt::join(judgement.memories, " "),
                      judgement.forgets ? fmt::format(" -{}", *judgement.forgets) : ""));
  for (const std::uint64_t hash : judgement.memories) {
    Remember(hash);
  }
  if (judgement.forgets) {
    Drop(*judgement.forgets);
  }
  for (const std::string& place : judgement.ties) {
    Remember(TieOf(row, place));
  }
}

void ConflictLog::Adopt(std::span<const std::uint64_t> memories) {
  for (const std::uint64_t hash : memories) {
    Remember(hash);
  }
  Keep();
}

void ConflictLog::Write(Target& target) {
  WritePlan plan = std::exchange(plan_, {});
  if (!plan.values.empty()) {
    plan.steps.emplace_back(RowStep{shape_, 0, plan.values.size() / shape_->Width()});
    WriteOrThrow(target, plan);
  }
}

void ConflictLog::Forget() {
  plan_ = {};
  for (; !uncommitted_.empty(); uncommitted_.pop_back()) {
    const Edit& edit = uncommitted_.back();
    if (!edit.is_added) {
      hashes_.insert(edit.hash);
    } else if (!order_.empty()) {
      hashes_.erase(edit.hash);
      order_.pop_back();
    }
  }
}

void ConflictLog::Remember(std::uint64_t hash) {
  if (hashes_.insert(hash).second) {
    order_.push_back(hash);
    uncommitted_.push_back({hash, true});
  }
  if (order_.size() > kMostHashesRemembered) {
    hashes_.erase(order_.front());
    order_.pop_front();
  }
}

void ConflictLog::Drop(std::uint64_t hash) {
  if (hashes_.erase(hash) > 0) {
    uncommitted_.push_back({hash, false});
  }
}

void ConflictLog::AddText(std::string_view text) {
  plan_.values.push_back(text.empty() ? Value::Null() : Value(plan_.storage.Copy(text)));
}

void ConflictLog::AddTime(Timestamp time) {
  constexpr std::int32_t kPlaces = 6;
  const LogicalType stored = shape_->assign[plan_.values.size() % shape_->Width()].supplied_as;
  std::string text;
  AppendCanonical(ToMoment(time),
                  stored == LogicalType::kTimestamp ? stored : LogicalType::kTimestampTz, kPlaces,
                  text);
  AddText(text);
}

void ConflictLog::AddImage(const RowLayout& layout, std::span<const Value> image) {
  AddText(image.empty() ? "" : ImageAsJson(layout, image, false));
}

}  // namespace trailgate
