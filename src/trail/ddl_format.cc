#include "trail/ddl_format.h"

#include "trail/name_format.h"
#include "trail/notice_format.h"
#include "trail/schema_format.h"

namespace trailgate::trail {
namespace {

constexpr std::uint64_t kDdlMadeAtTag = 20;
constexpr std::uint64_t kDdlOnlyRemovesRowsTag = 22;
constexpr std::uint64_t kDdlJourneyTag = 30;
// Odd, since a reader that passed over it would take the notice for a statement.
constexpr std::uint64_t kDdlNoticeTag = 31;

using KeyAction = TableDefinition::ForeignKey::Action;

KeyAction ReadKeyAction(ByteReader& in) {
  return ReadChoice(in, "foreign key action", KeyAction::kNoAction, KeyAction::kSetDefault);
}

void PutDefinition(auto& out, const TableDefinition::Column& column) {
  PutString(out, EncodeColumn({.name = column.name, .type = column.type}));
  out.Varint(column.nullable ? 1 : 0);
  out.Varint(static_cast<std::uint8_t>(column.default_value.kind));
  PutString(out, column.default_value.text);
  out.Varint(column.auto_increment ? 1 : 0);
  out.Varint(column.generated ? 1 : 0);
}

TableDefinition::Column ReadDefinition(ByteReader& in) {
  using enum TableDefinition::Default::Kind;
  Column column = DecodeColumn(in.String());
  return {.name = std::move(column.name),
          .type = std::move(column.type),
          .nullable = ReadBoolean(in),
          .default_value = {ReadChoice(in, "kind of default", kNone, kCurrentTime),
                            std::string(in.String())},
          .auto_increment = ReadBoolean(in),
          .generated = ReadBoolean(in)};
}

std::string EncodeChange(const SchemaChange& change) {
  return Encode([&](auto& out) {
    out.Varint(static_cast<std::uint8_t>(change.kind));
    PutString(out, change.name);
    PutString(out, change.new_name);
    PutDefinition(out, change.column);
    out.Varint(change.old_rows ? 1 : 0);
    if (change.old_rows) {
      PutString(out, *change.old_rows);
    }
    PutNames(out, change.columns);
    out.Varint(change.unique ? 1 : 0);
    out.Varint(change.other);
    PutNames(out, change.other_columns);
    out.Varint(static_cast<std::uint8_t>(change.on_delete));
    out.Varint(static_cast<std::uint8_t>(change.on_update));
  });
}

SchemaChange DecodeChange(std::string_view encoded) {
  ByteReader in(encoded);
  SchemaChange change;
  change.kind =
      ReadChoice(in, "schema change", SchemaChange::Kind::kCreateTable, SchemaChange::kLastKind);
  change.name = in.String();
  change.new_name = in.String();
  change.column = ReadDefinition(in);
  if (ReadBoolean(in)) {
    change.old_rows = in.String();
  }
  change.columns = ReadNames(in);
  change.unique = ReadBoolean(in);
  change.other = in.Varint();
  change.other_columns = ReadNames(in);
  change.on_delete = ReadKeyAction(in);
  change.on_update = ReadKeyAction(in);
  in.SkipTaggedFields();
  return change;
}

bool HasWhatItRefersTo(const Ddl& ddl, const SchemaChange& change) {
  using enum SchemaChange::Kind;
  if (change.kind == kCreateLike || change.kind == kAddForeignKey) {
    return change.other < ddl.others.size();
  }
  return change.kind != kRenameTable || ddl.new_name.has_value();
}

void PutDdlFields(auto& out, const Ddl& ddl) {
  if (!ddl.made_at.identity.empty()) {
    PutTaggedField(out, kDdlMadeAtTag, [&](auto& field) {
      PutString(field, ddl.made_at.identity);
      PutString(field, ddl.made_at.registration);
      PutTable(field, {ddl.made_at.table});
      PutTable(field, {ddl.made_at.new_name});
    });
  }
  if (!ddl.site.empty()) {
    PutTaggedField(out, kDdlJourneyTag, [&](auto& field) {
      PutString(field, ddl.site);
      PutString(field, ddl.via);
    });
  }
  PutFlagField(out, kDdlOnlyRemovesRowsTag, ddl.only_removes_rows);
  if (ddl.notice != nullptr) {
    PutTaggedField(out, kDdlNoticeTag,
                   [&](auto& field) { PutString(field, EncodeNotice(*ddl.notice)); });
  }
}

void ReadDdlFields(ByteReader& in, Ddl& ddl) {
  in.ReadTaggedFields([&](std::uint64_t tag, ByteReader field) {
    if (tag == kDdlMadeAtTag) {
      ddl.made_at.identity = field.String();
      ddl.made_at.registration = field.String();
      ddl.made_at.table = ReadTable(field).name;
      ddl.made_at.new_name = ReadTable(field).name;
    } else if (tag == kDdlJourneyTag) {
      ddl.site = field.String();
      ddl.via = field.String();
    } else if (tag == kDdlOnlyRemovesRowsTag) {
      ddl.only_removes_rows = ReadBoolean(field);
    } else if (tag == kDdlNoticeTag) {
      ddl.notice = std::make_shared<const TableNotice>(DecodeNotice(field.String()));
    } else {
      return false;
    }
    return true;
  });
}

}  // namespace

std::string EncodeDdl(const Ddl& ddl) {
  return Encode([&](auto& out) {
    PutString(out, ddl.operation);
    PutString(out, ddl.object_type);
    PutString(out, ddl.object.schema);
    PutString(out, ddl.object.name);
    PutString(out, ddl.statement);
    out.Varint(static_cast<std::uint8_t>(ddl.quoting));
    PutString(out, ddl.user);
    PutTable(out, ddl.table);
    out.Varint(ddl.new_name ? 1 : 0);
    if (ddl.new_name) {
      PutTable(out, *ddl.new_name);
    }
    out.Varint(ddl.from_uncaptured ? 1 : 0);
    out.Varint(ddl.to_uncaptured ? 1 : 0);
    out.Varint(ddl.has_other_rows ? 1 : 0);
    out.Varint(ddl.others.size());
    for (const ListedTable& other : ddl.others) {
      PutTable(out, other);
    }
    out.Varint(ddl.changes.size());
    for (const SchemaChange& change : ddl.changes) {
      PutString(out, EncodeChange(change));
    }
    out.Varint(static_cast<std::uint8_t>(ddl.rewrite));
    out.Varint(static_cast<std::uint8_t>(ddl.dialect));
    PutString(out, ddl.native);
    PutString(out, ddl.why_refused);
    PutDdlFields(out, ddl);
  });
}

Ddl DecodeDdl(std::string_view encoded) {
  ByteReader in(encoded);
  Ddl ddl;
  ddl.operation = in.String();
  ddl.object_type = in.String();
  ddl.object.schema = in.String();
  ddl.object.name = in.String();
  ddl.statement = in.String();
  ddl.quoting =
      ReadChoice(in, "kind of quoting", Ddl::Quoting::kStandard, Ddl::Quoting::kBackticks);
  ddl.user = in.String();
  ddl.table = ReadTable(in);
  if (ReadBoolean(in)) {
    ddl.new_name = ReadTable(in);
  }
  ddl.from_uncaptured = ReadBoolean(in);
  ddl.to_uncaptured = ReadBoolean(in);
  ddl.has_other_rows = ReadBoolean(in);
  for (std::size_t left = in.Count(); left > 0; --left) {
    ddl.others.push_back(ReadTable(in));
  }
  for (std::size_t left = in.Count(); left > 0; --left) {
    ddl.changes.push_back(DecodeChange(in.String()));
    if (!HasWhatItRefersTo(ddl, ddl.changes.back())) {
      ThrowMalformed();
    }
  }
  ddl.rewrite = ReadChoice(in, "kind of rewrite", Ddl::Rewrite::kNone, Ddl::Rewrite::kAlways);
  ddl.dialect = static_cast<Dialect>(in.Varint());
  ddl.native = in.String();
  ddl.why_refused = in.String();
  ReadDdlFields(in, ddl);
  return ddl;
}

}  // namespace trailgate::trail
