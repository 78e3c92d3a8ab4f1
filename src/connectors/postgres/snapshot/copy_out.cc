#include "connectors/postgres/snapshot/copy_out.h"

#include <algorithm>
#include <string_view>

namespace trailgate::postgres {
namespace {

// A small table is not worth a nap.
constexpr std::size_t kNapAfterBytes = std::size_t{256} << 10;

char Unescaped(char letter) {
  constexpr std::string_view kLetters = "bfnrtv";
  constexpr std::string_view kControls = "\b\f\n\r\t\v";
  const std::size_t found = kLetters.find(letter);
  return found == std::string_view::npos ? letter : kControls[found];
}

}  // namespace

CopyOut::CopyOut(Connection& connection, const std::string& sql) : connection_(connection) {
  connection_.Check(
      PQsendQueryParams(connection_.Raw(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0));
  outcome_ = connection_.FinishCommand();
}

CopyOut::Row CopyOut::Next() {
  for (int attempt = 0; outcome_.Status() == PGRES_COPY_OUT; ++attempt) {
    char* memory = nullptr;
    const int size = PQgetCopyData(connection_.Raw(), &memory, 1);
    if (size > 0) {
      received_bytes_ += size;
      return {.memory = std::unique_ptr<char, Row::Free>(memory),
              .size = static_cast<std::size_t>(size)};
    }
    connection_.Check(size == -2 ? 0 : 1);
    if (size == -1) {
      outcome_ = connection_.FinishCommand();
    } else {
      Receive(attempt);
    }
  }
  return {};
}

// The server sends 8 kB at a time, and waking us for each would cost it more than the rows do. So
// once the socket is dry we nap, and then read in gulps.
void CopyOut::Receive(int attempt) {
  ThrowIfStopRequested();
  if (attempt == 0) {
    connection_.Check(PQconsumeInput(connection_.Raw()));
    return;
  }
  const bool is_dry = !WaitUntilReady(PQsocket(connection_.Raw()), WaitFor::kInput, {});
  if (is_dry && received_bytes_ >= kNapAfterBytes) {
    Sleep(Milliseconds(1));
  }
  connection_.WaitForInput(std::chrono::seconds(1));
}

Value TakeCopyValue(std::span<char>& row) {
  // The last value ends with the row's newline.
  const std::string_view rest(row.data(), row.empty() ? 0 : row.size() - 1);
  const std::string_view text = rest.substr(0, rest.find('\t'));
  const std::span<char> value = row.first(text.size());
  row = row.subspan(std::min(text.size() + 1, row.size()));

  std::size_t kept = text.find('\\');
  if (kept == std::string_view::npos) {
    return Value(text);
  }
  if (text == "\\N") {
    return Value::Null();
  }
  for (std::size_t at = kept; at < value.size(); ++at) {
    const bool is_escape = value[at] == '\\' && at + 1 < value.size();
    const char byte = is_escape ? Unescaped(value[++at]) : value[at];
    value[kept++] = byte;
  }
  return Value(text.substr(0, kept));
}

}  // namespace trailgate::postgres
