#include "connectors/mysql/ddl/native_form.h"

#include "connectors/mysql/ddl/packing.h"

namespace trailgate::mysql::ddl {
namespace {

constexpr std::uint8_t kFormVersion = 1;

void PackForm(auto& codec, auto& form) {
  PackFields(codec, form.verb, form.is_from_mariadb, form.if_absent, form.table, form.modes,
             form.time_zone, form.timestamp, form.explicit_timestamps, form.tail);
  codec.List(form.clauses, [&](auto& clause) {
    PackFields(codec, clause.kind, clause.sql, clause.name, clause.rest, clause.other);
    PackEach(codec, clause.columns);
  });
}

}  // namespace

std::string Encode(const NativeForm& form) {
  Packer out;
  out(kFormVersion);
  PackForm(out, form);
  return std::move(out.bytes);
}

NativeForm DecodeNative(std::string_view encoded) {
  Unpacking in(encoded);
  std::uint8_t version = 0;
  in(version);
  if (version != kFormVersion) {
    throw Error(ErrorCode::kNotSupported,
                "a later release of Trailgate captured this schema change", "upgrade this one");
  }
  NativeForm form;
  PackForm(in, form);
  return form;
}

}  // namespace trailgate::mysql::ddl
