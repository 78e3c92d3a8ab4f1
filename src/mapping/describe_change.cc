#include "mapping/describe_change.h"

#include <absl/strings/escaping.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include <vector>

#include "base/text.h"
#include "mapping/mapped_row.h"
#include "model/ddl.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostKeyBytesShown = 80;

// With C's escapes, so that no text can end its comment.
std::string Escaped(std::string_view text) {
  return absl::Utf8SafeCEscape({text.data(), text.size()});
}

std::string CommentLine(std::string_view text) {
  return "-- " + OnOneLine(std::string(text)) + "\n";
}

std::string UtcText(Timestamp time) {
  return absl::FormatTime("%E4Y-%m-%d %H:%M:%E6S UTC",
                          absl::FromUnixMicros(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

std::string ImageLines(std::string_view name, const TableSchema& table,
                       std::span<const Value> image) {
  std::string lines = image.empty() ? "" : CommentLine(fmt::format("{}:", name));
  for (std::size_t index = 0; index < image.size(); ++index) {
    const Value& value = image[index];
    if (!value.IsAbsent()) {
      const std::string text = value.IsNull() ? "NULL" : "'" + Escaped(value.Text()) + "'";
      lines += CommentLine(fmt::format("  {} = {}", table.columns[index].name, text));
    }
  }
  return lines;
}

std::string CodesOf(const FailureCode& code) {
  const std::string codes = code.number == 0 ? "" : fmt::format(" {}", code.number);
  return codes + (code.sql_state.empty() ? "" : fmt::format(" (SQLSTATE {})", code.sql_state));
}

}  // namespace

SourceChange TruncateOf(const TruncatedTable& table, const ChangeContext& place) {
  return {{.schema = table.schema, .tokens = table.tokens, .user = table.user}, true, place};
}

std::string_view OperationWord(const SourceChange& change) {
  if (change.place.ddl != nullptr) {
    return "DDL";
  }
  if (change.is_truncate) {
    return "TRUNCATE";
  }
  if (change.row.operation == Operation::kUpdate) {
    return "UPDATE";
  }
  return change.row.operation == Operation::kInsert ? "INSERT" : "DELETE";
}

std::string NameChange(const SourceChange& change) {
  if (const Ddl* const ddl = change.place.ddl) {
    return fmt::format("DDL of {} ({} {}), CSN {}", ToString(ddl->table.name), ddl->operation,
                       ddl->object_type, change.place.transaction.csn);
  }
  const RowRecord& row = change.row;
  const std::span<const Value> image = row.before.empty() ? row.after : row.before;
  std::vector<std::string> key;
  for (std::size_t index = 0; index < image.size(); ++index) {
    const Column& column = row.schema->columns[index];
    if (column.in_key && !image[index].IsAbsent()) {
      key.push_back(fmt::format("{} = {}", column.name,
                                ShowValue(image[index], column.type.logical, kMostKeyBytesShown)));
    }
  }
  return fmt::format("{} of {}{}, CSN {}", OperationWord(change), ToString(row.schema->table.name),
                     key.empty() ? "" : fmt::format(" ({})", fmt::join(key, ", ")),
                     change.place.transaction.csn);
}

std::string DescribeChange(std::string_view heading, const SourceChange& change) {
  const RowRecord& row = change.row;
  const ChangeContext& place = change.place;
  const std::string_view user = place.ddl != nullptr ? std::string_view(place.ddl->user) : row.user;
  // The statement is in the source's words and has its names, so it too is only a comment.
  const std::string content = place.ddl != nullptr
                                  ? CommentLine(place.ddl->statement)
                                  : ImageLines("Before", *row.schema, row.before) +
                                        ImageLines("After", *row.schema, row.after);
  return CommentLine(fmt::format("{}  {}: {}", UtcText(Now()), heading, NameChange(change))) +
         CommentLine(
             fmt::format("Change {} of the transaction at trail file {}, RBA {}, committed {}{}",
                         place.ordinal, place.trail_position.sequence, place.trail_position.offset,
                         UtcText(place.transaction.commit_time),
                         user.empty() ? "" : fmt::format(" by {}", user))) +
         content;
}

std::string DiscardEntry(std::string_view heading, const SourceChange& change,
                         const ChangeFailure* failure, std::string_view sql) {
  std::string entry = DescribeChange(heading, change);
  if (failure != nullptr) {
    entry += CommentLine(fmt::format("Error{}: {}", CodesOf(failure->Why()), failure->Cause()));
  }
  return fmt::format("{}{}{}\n", entry, sql, sql.empty() ? "" : "\n");
}

}  // namespace trailgate
