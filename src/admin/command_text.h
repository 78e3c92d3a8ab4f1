#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "model/position.h"
#include "syntax/cursor.h"

// Parts of a command that are more than one token.
namespace trailgate {

// If the line is SHELL or SH and more: that more, which is not Trailgate's to read.
[[nodiscard]] std::optional<std::string_view> SystemCommandOf(std::string_view line);

// Quoted text, or all up to the next blank or comma. `what` is for the error, such as "a path".
[[nodiscard]] std::string TakeUnbrokenText(Cursor& arguments, std::string_view what);

// A decimal number, or the source's own spelling, such as 0/1A3F2C8.
[[nodiscard]] Csn RequireCsn(const std::string& text, const Location& where = {});
[[nodiscard]] Csn TakeCsn(Cursor& arguments);

// yyyy-mm-dd [hh:mi[:ss[.ffffff]]][zone]. Without a zone, it is local time.
[[nodiscard]] Timestamp ParseTime(std::string_view text, const Location& where = {});
[[nodiscard]] Timestamp TakeTime(Cursor& arguments);

}  // namespace trailgate
