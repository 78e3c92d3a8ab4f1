#include "copy/verify/comparer.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "base/stop.h"
#include "copy/verify/findings.h"

namespace trailgate::verify {
namespace {

constexpr std::size_t kBuckets = 4096;

using Sums = std::vector<BucketSum>;

std::shared_ptr<const TableSchema> TableOf(const TableName& name, std::vector<Column> columns) {
  auto table = std::make_shared<TableSchema>();
  table->table.name = name;
  table->columns = std::move(columns);
  return table;
}

// The first `count` of the subject's columns, as the target has them.
std::vector<Column> TargetColumns(const Subject& subject, std::size_t count) {
  std::vector<Column> columns;
  columns.reserve(count);
  for (std::size_t place = 0; place < count; ++place) {
    ColumnType type = subject.ColumnAt(place).type;
    // A column that takes any value is read as it is written.
    if (type.logical == LogicalType::kOther) {
      type.logical = subject.columns[place].written.supplied_as;
    }
    columns.push_back({subject.ColumnAt(place).name, std::move(type)});
  }
  return columns;
}

Buckets BucketsByKey(const Subject& subject, const TableSchema& table) {
  Buckets buckets{.chosen = std::vector<bool>(kBuckets, true)};
  buckets.key.reserve(subject.key.size());
  for (const std::size_t place : subject.key) {
    buckets.key.push_back(table.columns[place]);
  }
  return buckets;
}

std::vector<bool> Differing(const Sums& left, const Sums& right) {
  std::vector<bool> differing(kBuckets);
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) {
    differing[bucket] = left[bucket] != right[bucket];
  }
  return differing;
}

void AddToSums(RowJudge& judge, Row row, Sums& sums) {
  BucketSum& sum = sums[judge.KeyHash(row) % kBuckets];
  ++sum.rows;
  sum.hashes += judge.Hash(row);
}

void NoteRefusals(const ExpectedRows::Tally& tally, TableReport& report) {
  report.doubtful = tally.refused;
  if (tally.refused > 0) {
    report.notes = {fmt::format("The mapping refuses {} of the source's rows. Of the first: {}.",
                                tally.refused, tally.refusal)};
  }
}

}  // namespace

TableComparer::TableComparer(const Plan& plan, Views& views, std::size_t reader)
    : plan_(plan),
      views_(views),
      source_(views.Source().Reader(reader)),
      target_(views.Target().Reader(reader)) {}

void TableComparer::Compare(std::size_t subject_index, TableReport& report,
                            const DifferenceSink& wrong) {
  const Subject& subject = plan_.subjects[subject_index];
  std::optional<History> history;
  std::optional<Suspects> suspects;
  if (subject.history) {
    history.emplace(subject, *subject.history);
    suspects.emplace();
  } else {
    suspects = SumOnServers(subject, report);
  }
  if (!suspects) {
    suspects = SumHere(subject, report);
  }
  if (!suspects->any) {
    return;
  }

  RowJoin join(subject);
  Caveats caveats = Gather(subject, *suspects, history, join, report);
  const InFlight* const in_flight = views_.Pending();
  if (in_flight != nullptr) {
    in_flight->ReadKeys(subject_index, [&](std::uint64_t hash) { join.AddInFlight(hash); });
  }
  const bool all_in_flight = in_flight != nullptr && in_flight->TouchesAll(subject_index);
  Findings findings(subject, std::move(caveats), Expected().Context(), report);
  RowJudge judge(subject);
  join.Run([&] { return history ? history->MakeKeyRows(judge) : MakeMirrorRows(subject, judge); },
           [&](Difference difference) {
             difference.in_flight = difference.in_flight || all_in_flight;
             if (findings.Add(difference)) {
               wrong(difference);
             }
           });
}

std::optional<TableComparer::Suspects> TableComparer::SumOnServers(const Subject& subject,
                                                                   TableReport& report) {
  if (subject.copied_from.empty()) {
    return std::nullopt;
  }
  const auto source = TableOf(subject.flows.front().source->table.name, subject.copied_from);
  const auto target = TableOf(subject.Name(), TargetColumns(subject, subject.compared));
  const std::string method = source_.ChecksumMethod();
  if (method.empty() || method != target_.ChecksumMethod()) {
    return std::nullopt;
  }
  Buckets of_source = BucketsByKey(subject, *source);
  Buckets of_target = BucketsByKey(subject, *target);
  std::future<Sums> found =
      std::async(std::launch::async, [&] { return target_.Checksums(*target, of_target); });
  const Sums expected = source_.Checksums(*source, of_source);
  of_source.chosen = Differing(expected, found.get());
  of_target.chosen = of_source.chosen;
  for (const BucketSum& sum : expected) {
    report.rows += sum.rows;
  }
  const bool any = std::ranges::count(of_source.chosen, true) > 0;
  return Suspects{std::move(of_source), std::move(of_target), {}, any};
}

TableComparer::Suspects TableComparer::SumHere(const Subject& subject, TableReport& report) {
  Sums found(kBuckets);
  std::future<std::uint64_t> found_rows = std::async(std::launch::async, [&] {
    RowJudge judge(subject);
    return ReadTarget(subject, {}, [&](Row row) { AddToSums(judge, row, found); });
  });
  Sums expected(kBuckets);
  RowJudge judge(subject);
  const ExpectedRows::Tally tally = Expected().Read(subject, {}, [&](RowBlock& rows, Storage&) {
    for (std::size_t row = 0; row < rows.Size(); ++row) {
      AddToSums(judge, rows.At(row), expected);
    }
  });
  report.rows = tally.rows;
  report.rows_fetched = tally.rows + found_rows.get();
  NoteRefusals(tally, report);
  return {.ours = Differing(expected, found), .any = expected != found};
}

Caveats TableComparer::Gather(const Subject& subject, const Suspects& suspects,
                              std::optional<History>& history, RowJoin& join, TableReport& report) {
  const auto is_suspect = [&](std::uint64_t hash) {
    return suspects.ours.empty() || suspects.ours[hash % kBuckets];
  };
  std::future<std::uint64_t> found_rows = std::async(std::launch::async, [&] {
    RowJudge judge(subject);
    return ReadTarget(subject, suspects.of_target, [&](Row row) {
      const std::uint64_t hash = judge.KeyHash(row);
      if (is_suspect(hash) && (!history || history->Note(row))) {
        join.AddFound(hash, row);
      }
    });
  });

  RowJudge judge(subject);
  bool lacks_keys = false;
  const auto add_expected = [&](RowBlock& rows, Storage& storage) {
    // Respelling may change a key, but the sums were made without it.
    if (!suspects.ours.empty()) {
      rows.KeepOnly([&](Row row) { return is_suspect(judge.KeyHash(row)); });
    }
    rows.Respell(Expected().TargetDatabase(), storage);
    for (std::size_t index = 0; index < rows.Size(); ++index) {
      const Row row = rows.At(index);
      lacks_keys = lacks_keys || !HasKey(subject, row);
      join.AddExpected(judge.KeyHash(row), row);
    }
  };
  const ExpectedRows::Tally tally = Expected().Read(subject, suspects.of_source, add_expected);
  report.rows_fetched = tally.rows + found_rows.get();
  if (!suspects.of_source) {
    report.rows = tally.rows;
  }
  NoteRefusals(tally, report);

  Caveats caveats = subject.caveats;
  if (tally.refused > 0) {
    caveats.may_have_more_rows = "the target may hold older versions of the refused rows";
  }
  if (lacks_keys) {
    caveats.may_lack_rows = "the mapping leaves out a value by which rows are told apart";
    caveats.may_have_more_rows = caveats.may_lack_rows;
  }
  return caveats;
}

std::uint64_t TableComparer::ReadTarget(const Subject& subject,
                                        const std::optional<Buckets>& buckets,
                                        const std::function<void(Row)>& take) {
  const auto table = TableOf(subject.Name(), TargetColumns(subject, subject.columns.size()));
  target_.Start({.table = table, .buckets = buckets});
  std::uint64_t rows = 0;
  RecordBatch batch;
  for (bool has_more = true; has_more; batch.Clear()) {
    ThrowIfStopRequested();
    has_more = target_.Read(batch);
    for (const Record& record : batch.records) {
      take(std::get<RowRecord>(record).after);
    }
    rows += batch.records.size();
  }
  return rows;
}

ExpectedRows& TableComparer::Expected() {
  return expected_ ? *expected_ : expected_.emplace(plan_, views_.Source(), source_);
}

}  // namespace trailgate::verify
