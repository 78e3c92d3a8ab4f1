#include "connectors/mysql/binlog/log_position.h"

namespace trailgate::mysql::binlog {
namespace {

constexpr char kTokenKind = 'M';
constexpr char kNotesMark = 'm';
// Room for files of 64 GiB. LOGRBA, the CSN's high half, stays small for 57 million of them.
constexpr unsigned kOffsetBits = 36;

std::string_view TakeNotes(Bytes& token) {
  if (!token.Rest().starts_with(kNotesMark)) {
    return {};
  }
  token.Take(1);
  return token.PackedString();
}

}  // namespace

Csn LogPosition::ToCsn() const {
  if (naming == Naming::kByPlace) {
    return lift + (Csn{place.file} << kOffsetBits) + place.offset;
  }
  // Never 0, which stands for no CSN.
  return lift + gtids.Count() + 1;
}

bool LogPosition::Pass(const GroupStart& group, const LogPlace& end) {
  place = end;
  const std::uint64_t before = gtids.Count();
  if (naming == Naming::kMariaGtid) {
    Bytes origin(group.origin);
    const std::uint32_t domain = origin.Little32();
    last_writers[domain] = origin.Little32();
    gtids.Add(group.origin, 1, group.number);
  } else if (naming == Naming::kMysqlGtid && !group.origin.empty()) {
    gtids.Add(group.origin, group.number, group.number);
  }
  return naming == Naming::kByPlace || gtids.Count() > before;
}

void LogPosition::Count(const std::vector<MariaGtid>& earlier) {
  for (const MariaGtid& gtid : earlier) {
    gtids.Add(MariaOrigin(gtid.domain, gtid.server), 1, gtid.sequence);
  }
}

void LogPosition::CountAs(const LogPosition& reference) {
  lift = reference.lift;
  if (naming == Naming::kMariaGtid) {
    // The reader may remember servers that this one has never heard of.
    gtids.Add(reference.gtids);
  }
}

std::vector<MariaGtid> LogPosition::LastOfEachDomain() const {
  std::vector<MariaGtid> last;
  last.reserve(last_writers.size());
  for (const auto& [domain, writer] : last_writers) {
    last.push_back({domain, writer, gtids.Highest(MariaOrigin(domain, writer))});
  }
  return last;
}

void LogPosition::AppendToken(std::string& token, std::string_view notes) const {
  if (!notes.empty()) {
    token += kNotesMark;
    AppendPackedString(token, notes);
  }
  token += kTokenKind;
  token += static_cast<char>(naming);
  AppendLittle(token, server, 4);
  AppendPacked(token, place.file);
  AppendPacked(token, place.offset);
  AppendLittle(token, place.file_time, 4);
  gtids.AppendTo(token);
  for (const auto& [domain, writer] : last_writers) {
    AppendPacked(token, domain);
    AppendPacked(token, writer);
  }
}

std::string_view LogPosition::NotesIn(const SourcePosition& position) {
  Bytes in(position.token);
  return TakeNotes(in);
}

SourcePosition LogPosition::ToSourcePosition(std::string_view notes) const {
  SourcePosition position{.csn = ToCsn()};
  AppendToken(position.token, notes);
  return position;
}

LogPosition LogPosition::From(const SourcePosition& position) {
  Bytes in(position.token);
  TakeNotes(in);
  if (in.AtEnd() || in.Byte() != kTokenKind) {
    throw Error(ErrorCode::kGap, "this Extract's position is not one in a binary log",
                "point SOURCEDB at the database that it was added for");
  }
  LogPosition read{.naming = static_cast<Naming>(in.Byte()),
                   .server = in.Little32(),
                   .place = {.file = static_cast<std::uint32_t>(in.Packed()),
                             .offset = in.Packed(),
                             .file_time = in.Little32()},
                   .gtids = GtidSet::ReadFrom(in)};
  while (!in.AtEnd()) {
    const auto domain = static_cast<std::uint32_t>(in.Packed());
    read.last_writers[domain] = static_cast<std::uint32_t>(in.Packed());
  }
  read.lift = position.csn - read.ToCsn();
  return read;
}

}  // namespace trailgate::mysql::binlog
