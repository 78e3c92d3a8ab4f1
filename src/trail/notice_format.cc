#include "trail/notice_format.h"

#include "trail/encoding.h"
#include "trail/schema_format.h"

namespace trailgate::trail {
namespace {

constexpr std::uint64_t kTakenAfterTag = 2;

std::string EncodeSign(const TableSign& sign) {
  return Encode([&](auto& out) {
    out.Varint(static_cast<std::uint8_t>(sign.kind));
    PutString(out, sign.column);
    PutString(out, sign.earlier);
    out.Varint(sign.text ? 1 : 0);
    if (sign.text) {
      PutString(out, *sign.text);
    }
  });
}

TableSign DecodeSign(std::string_view encoded) {
  ByteReader in(encoded);
  TableSign sign{.kind = ReadChoice(in, "sign of a changed table", TableSign::Kind::kReplaced,
                                    TableSign::kLastKind),
                 .column = std::string(in.String()),
                 .earlier = std::string(in.String())};
  if (ReadBoolean(in)) {
    sign.text = in.String();
  }
  in.SkipTaggedFields();
  return sign;
}

}  // namespace

std::string EncodeSigns(std::span<const TableSign> signs) {
  return Encode([&](auto& out) {
    out.Varint(signs.size());
    for (const TableSign& sign : signs) {
      PutString(out, EncodeSign(sign));
    }
  });
}

std::vector<TableSign> DecodeSigns(std::string_view encoded) {
  ByteReader in(encoded);
  std::vector<TableSign> signs;
  for (std::size_t left = in.Count(); left > 0; --left) {
    signs.push_back(DecodeSign(in.String()));
  }
  return signs;
}

std::string EncodeNotice(const TableNotice& notice) {
  return Encode([&](auto& out) {
    PutString(out, EncodeSchema(*notice.table));
    PutString(out, EncodeSigns(notice.signs));
    out.Varint(notice.transaction_id);
    out.Varint(notice.precedes_truncate ? 1 : 0);
    if (notice.taken_after != 0) {
      PutTaggedField(out, kTakenAfterTag, [&](auto& field) { field.Varint(notice.taken_after); });
    }
  });
}

TableNotice DecodeNotice(std::string_view encoded) {
  ByteReader in(encoded);
  SchemaPool pool;
  TableNotice notice{.table = pool.Intern(in.String())->shared_from_this(),
                     .signs = DecodeSigns(in.String()),
                     .transaction_id = in.Varint(),
                     .precedes_truncate = ReadBoolean(in)};
  in.ReadTaggedFields([&](std::uint64_t tag, ByteReader field) {
    if (tag == kTakenAfterTag) {
      notice.taken_after = field.Varint();
    }
    return tag == kTakenAfterTag;
  });
  return notice;
}

}  // namespace trailgate::trail
