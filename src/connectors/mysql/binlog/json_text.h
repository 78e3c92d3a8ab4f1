#pragma once

#include <string>
#include <string_view>

namespace trailgate::mysql::binlog {

// Appends a value in MySQL's binary JSON form to `out`, as the server prints it.
void AppendJsonText(std::string_view binary, std::string& out);

// The same for a string, with its quotes.
void AppendJsonString(std::string_view text, std::string& out);

// Applies the changes that binlog_row_value_options=PARTIAL_JSON logs to such a text.
void ApplyJsonChanges(std::string_view changes, std::string& text);

}  // namespace trailgate::mysql::binlog
