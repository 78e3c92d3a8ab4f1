#include "connectors/mysql/ddl/table_options.h"

#include <fmt/core.h>

namespace trailgate::mysql::ddl {
namespace {

constexpr std::string_view kNumberOptions =
    "auto_increment avg_row_length checksum delay_key_write max_rows min_rows pack_keys "
    "stats_auto_recalc stats_persistent stats_sample_pages";

// Where and how the source stores its rows.
constexpr std::string_view kLeftOutOptions =
    "tablespace storage connection password insert_method transactional page_checksum "
    "table_checksum engine_attribute secondary_engine secondary_engine_attribute autoextend_size "
    "encryption_key_id ietf_quotes";

// The rows of any other are kept elsewhere, or nowhere.
constexpr std::string_view kStoringEngines =
    "innodb innobase myisam aria maria memory heap archive csv rocksdb tokudb";

}  // namespace

bool TableOptions::Read() {
  if (in_.IsAt("default") && in_.Peek(1).IsOneOf("character char charset collate")) {
    in_.Take();
  }
  if (in_.Accept("engine")) {
    ReadEngine();
  } else if (in_.Accept("comment")) {
    const std::string comment = in_.TakeSetting();
    if (comment == kOwnTableComment) {
      edit_.SetNoData();
    }
    edit_.SetOption(" COMMENT = " + Literal(comment));
  } else if (in_.Accept("row_format")) {
    const std::string format = in_.TakeSetting();
    if (IsAmong(format, "default dynamic compact redundant compressed")) {
      layout_ += " ROW_FORMAT = " + format;
    }
  } else if (in_.Accept("key_block_size")) {
    in_.Accept("=");
    layout_ += " KEY_BLOCK_SIZE = " + in_.TakeNumber();
  } else if (in_.Accept("sequence")) {
    if (in_.TakeSetting() == "1") {
      edit_.SetNoData();
    }
  } else if (in_.Accept("with system versioning")) {
    in_.Refuse("it has system versioning");
  } else {
    return collating_.Read(in_) || ReadPlain() || ReadLeftOut();
  }
  return true;
}

void TableOptions::ReadEngine() {
  const std::string engine = in_.TakeSetting();
  is_innodb_ = IsAmong(engine, "innodb innobase");
  edit_.SetEngine(is_innodb_);
  if (!IsAmong(engine, kStoringEngines)) {
    in_.Refuse(fmt::format("the rows of a table with ENGINE = {} are not its own", engine));
  }
}

bool TableOptions::ReadPlain() {
  const Token& name = in_.Peek();
  const std::string option = UpperCase(name.text);
  if (name.IsOneOf(kNumberOptions)) {
    in_.Take();
    in_.Accept("=");
    edit_.SetOption(
        fmt::format(" {} = {}", option, in_.Accept("default") ? "DEFAULT" : in_.TakeNumber()));
    return true;
  }
  // MariaDB quotes those that belong to an engine.
  if (!name.IsName() ||
      !IsAmong(option, "compression encryption encrypted page_compressed page_compression_level")) {
    return false;
  }
  in_.Take();
  const std::string value = in_.TakeSetting();
  layout_ += fmt::format(" {} = {}", option, IsAmong(value, "default") ? value : Literal(value));
  return true;
}

bool TableOptions::ReadLeftOut() {
  if (in_.Accept("data directory") || in_.Accept("index directory")) {
    in_.TakeSetting();
    return true;
  }
  if (in_.Peek().IsName() && IsAmong(in_.Peek().text, kLeftOutOptions)) {
    in_.Take();
    in_.TakeSetting();
    return true;
  }
  return in_.Accept("start transaction");
}

void TableOptions::ReadConversion() {
  Collating collating;
  while (collating.Read(in_)) {
  }
  Inherit(collating);
  edit_.SetCollation(collating, true);
}

void TableOptions::Inherit(Collating& collating) {
  if (collating.charset != "default") {
    return;
  }
  const std::string inherited = scene_.DefaultCollation(edit_.Name().schema);
  collating.charset = inherited.substr(0, inherited.find('_'));
  if (collating.collation.empty() && !collating.resets) {
    collating.collation = inherited;
  }
}

// The target's database may have another default, so a new table always names its collation.
void TableOptions::Finish() {
  if (edit_.Creates() && collating_.charset.empty() &&
      (collating_.collation.empty() || collating_.collation.starts_with("uca1400"))) {
    collating_.charset = "default";
  }
  Inherit(collating_);
  if (!collating_.charset.empty() || !collating_.collation.empty() || collating_.resets) {
    edit_.SetCollation(collating_, false);
  }
  if (is_innodb_ && !layout_.empty()) {
    edit_.SetOption(layout_);
  }
}

}  // namespace trailgate::mysql::ddl
