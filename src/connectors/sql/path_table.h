#pragma once

#include <string_view>
#include <vector>

#include "db/target.h"

// The table beside a checkpoint table that holds each PathNote.
namespace trailgate::sql {

// The columns by which it is known.
inline constexpr std::string_view kPathTableMarks = "('note_name', 'note_owner', 'note_body')";
inline constexpr std::string_view kPathTableBody =
    "note_name varchar(255) PRIMARY KEY, note_owner varchar(255) NOT NULL, note_body text NOT NULL";

[[nodiscard]] TableName PathTableOf(const TableName& checkpoint_table);

[[nodiscard]] Error NotAPathTable(const TableName& table);

template <typename Result>
[[nodiscard]] std::vector<PathNote> ReadPathNotes(const Result& result) {
  std::vector<PathNote> notes;
  for (const auto& row : result.Rows()) {
    notes.push_back({row.Text("note_name"), row.Text("note_owner"), row.Text("note_body")});
  }
  return notes;
}

}  // namespace trailgate::sql
