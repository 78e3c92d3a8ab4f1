#include "connectors/postgres/mark_writer.h"

#include <fmt/core.h>

#include <array>

#include "connectors/postgres/mark_log.h"
#include "connectors/postgres/names.h"

namespace trailgate::postgres {
namespace {

constexpr const char* kMarkStatement = "trailgate_mark";
constexpr const char* kCaptureHasChanged = "the capture of the target has been set up or removed";

// Finds a row once more may be captured than is now.
std::string CaptureProbeSql(Connection& connection, bool is_captured) {
  if (!is_captured) {
    return fmt::format("SELECT FROM pg_catalog.pg_publication WHERE pubname = '{}'",
                       kInsertPublication);
  }
  const Result last = connection.Execute(
      "SELECT coalesce(max(oid::bigint), 0) AS id FROM pg_catalog.pg_publication_rel");
  return fmt::format("SELECT FROM pg_catalog.pg_publication_rel WHERE oid > '{}'",
                     last.First().Text("id"));
}

}  // namespace

// A new slot waits for each transaction that has an id, so the probe takes one before it looks.
const Marking& MarkWriter::Start(Connection& connection, const DatabaseAddress& address) {
  if (marking_) {
    return *marking_;
  }
  const MarkLog log = OpenMarkLog(connection, address);
  shows_ = !log.function.empty();
  preparation_ = fmt::format(
      "PREPARE {} (text) AS {}", kMarkStatement,
      shows_
          ? fmt::format("SELECT {}($1)", log.function)
          : fmt::format("SELECT WHERE CASE WHEN pg_catalog.txid_current() > 0 THEN EXISTS ({}) END",
                        CaptureProbeSql(connection, log.hindrance.has_value())));
  connection.Execute(preparation_);
  return marking_.emplace(Marking{shows_, log.hindrance});
}

void MarkWriter::StartLike(const MarkWriter& other, Connection& connection) {
  marking_ = other.marking_;
  shows_ = other.shows_;
  if (marking_) {
    connection.Execute(other.preparation_);
  }
}

void MarkWriter::Use(const std::string& mark) {
  if (shows_ && !mark.empty() && mark != mark_) {
    mark_ = mark;
    is_due_ = true;
  }
}

void MarkWriter::Send(Pipeline& pipeline) {
  if (IsDue()) {
    pipeline.Execute(kMarkStatement, std::array{Value(mark_)},
                     {.rows = shows_ ? 1U : 0U, .why_to_reconnect = kCaptureHasChanged});
    is_due_ = false;
  }
}

}  // namespace trailgate::postgres
