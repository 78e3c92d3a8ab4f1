#include "connectors/mysql/binlog/mark_reader.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "connectors/mysql/binlog/bytes.h"

namespace trailgate::mysql::binlog {
namespace {

// Each commit in the trail carries them.
constexpr std::size_t kMostAwaitedMarks = 16;
constexpr std::size_t kLongestAwaitedMark = 4096;
// A crash may leave a mark without its statement, and a restarted server reuses session ids.
constexpr std::int64_t kMostSecondsToStatement = 60;

// The log has only the low half of a session's id.
std::uint32_t LowHalfOf(const Value& number) {
  std::uint64_t whole = 0;
  std::from_chars(number.Text().data(), number.Text().data() + number.Text().size(), whole);
  return static_cast<std::uint32_t>(whole);
}

bool IsProvenMarkTable(std::string_view schema, std::string_view table) {
  return schema == kMarkDatabase && table == kMarkTable;
}

}  // namespace

bool IsNamedAsMarkTable(std::string_view schema, std::string_view table) {
  return IsProvenMarkTable(schema, table) || table.ends_with(kUnprovenMarkSuffix);
}

bool IsMarkTable(const TableSchema& table) {
  const std::vector<Column>& columns = table.columns;
  return columns.size() == 3 && columns[0].name == "session_id" &&
         columns[1].name == "statement_at" && columns[2].name == "mark" &&
         IsNamedAsMarkTable(table.table.name.schema, table.table.name.name);
}

void MarkReader::Take(const RowRecord& row) {
  if (row.operation != Operation::kInsert) {
    return;
  }
  const TableName& table = row.schema->table.name;
  const std::string_view unproven_in =
      IsProvenMarkTable(table.schema, table.name) ? std::string_view() : table.schema;
  const std::string_view mark = row.after[2].Text();
  if (const std::uint32_t seconds = LowHalfOf(row.after[1]); seconds == 0) {
    in_force_.Set(mark, unproven_in);
  } else if (mark.size() <= kLongestAwaitedMark) {
    Await({LowHalfOf(row.after[0]), seconds, std::string(mark), std::string(unproven_in)});
  }
}

// An empty mark withdraws the session's last. One that is unproven never displaces one that is.
void MarkReader::Await(Awaited next) {
  const auto may_displace = [&](const Awaited& other) {
    return next.unproven_in.empty() || !other.unproven_in.empty();
  };
  std::erase_if(awaited_, [&](const Awaited& other) {
    return other.session == next.session && may_displace(other);
  });
  if (next.mark.empty()) {
    return;
  }
  if (awaited_.size() == kMostAwaitedMarks) {
    const auto oldest = std::ranges::find_if(awaited_, may_displace);
    if (oldest == awaited_.end()) {
      return;
    }
    awaited_.erase(oldest);
  }
  awaited_.push_back(std::move(next));
}

void MarkReader::Take(const Query& query) {
  const auto found = std::ranges::find(awaited_, query.thread, &Awaited::session);
  if (found == awaited_.end() || !query.has_taken_effect) {
    return;
  }
  if (std::abs(std::int64_t{query.seconds} - found->seconds) <= kMostSecondsToStatement) {
    in_force_.Set(found->mark, found->unproven_in);
  }
  awaited_.erase(found);
}

std::string MarkReader::Save() const {
  std::string saved;
  for (const Awaited& one : awaited_) {
    AppendPacked(saved, one.session);
    AppendPacked(saved, one.seconds);
    AppendPackedString(saved, one.mark);
    AppendPackedString(saved, one.unproven_in);
  }
  return saved;
}

void MarkReader::Restore(std::string_view saved) {
  awaited_.clear();
  for (Bytes in(saved); !in.AtEnd();) {
    awaited_.push_back({static_cast<std::uint32_t>(in.Packed()),
                        static_cast<std::uint32_t>(in.Packed()), std::string(in.PackedString()),
                        std::string(in.PackedString())});
  }
}

}  // namespace trailgate::mysql::binlog
