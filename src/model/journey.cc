#include "model/journey.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/percent.h"
#include "base/text.h"
#include "model/ddl.h"

namespace trailgate {
namespace {

constexpr std::string_view kTagWord = "tag=";
constexpr std::string_view kStanceWord = "stance=";
constexpr std::string_view kCheckpointWord = "by=";
constexpr std::string_view kUnprovenWord = "unproven";
constexpr std::string_view kOnceUnprovenWord = "once_unproven";
constexpr std::string_view kResentWord = "resent";
constexpr std::string_view kWithheldWord = "withheld";

// Removes and returns what comes before the first `separator`.
std::string_view TakeUpTo(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::string PercentEscaped(std::string_view name) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_*";
  std::string escaped;
  for (const char byte : name) {
    const bool is_plain = kPlain.find(byte) != std::string_view::npos;
    escaped += is_plain ? std::string(1, byte) : '%' + ToHex({&byte, 1});
  }
  return escaped;
}

std::string WordOfTable(const TableName& table) {
  return table.name.empty() ? "" : PercentEscaped(table.schema) + '.' + PercentEscaped(table.name);
}

TableName TableOfWord(std::string_view word) {
  std::string schema = PercentDecoded(TakeUpTo(word, '.'));
  return {std::move(schema), PercentDecoded(word)};
}

}  // namespace

std::string SiteOf(std::string_view identity, std::int64_t started) {
  const std::string digest = fmt::format("{:016x}", XXH3_64bits(identity.data(), identity.size()));
  return started == 0 ? digest : fmt::format("{}_{}", digest, started);
}

std::string_view LastingPartOf(std::string_view site) {
  return TakeUpTo(site, '_');
}

std::int64_t StartTimeOf(std::string_view site) {
  TakeUpTo(site, '_');
  std::int64_t started = 0;
  std::from_chars(site.data(), site.data() + site.size(), started);
  return started;
}

std::string ToText(const Journey& journey) {
  std::string text;
  const auto add = [&](std::string_view start, std::string_view rest) {
    text.append(text.empty() ? "" : " ").append(start).append(rest);
  };
  for (const Journey::Stop& stop : journey.stops) {
    add(PercentEscaped(stop.site) + '/', WordOfTable(stop.table));
  }
  if (!journey.tag.empty()) {
    add(kTagWord, PercentEscaped(journey.tag));
  }
  if (!journey.stance.empty()) {
    add(kStanceWord, PercentEscaped(journey.stance));
  }
  if (!journey.checkpoint_table.name.empty()) {
    add(kCheckpointWord, WordOfTable(journey.checkpoint_table));
  }
  if (journey.is_unproven) {
    add(kUnprovenWord, "");
  }
  if (journey.was_unproven) {
    add(kOnceUnprovenWord, "");
  }
  if (journey.is_resent) {
    add(kResentWord, "");
  }
  if (journey.is_withheld) {
    add(kWithheldWord, "");
  }
  return text;
}

Journey ParseJourney(std::string_view text) {
  Journey journey;
  while (!text.empty()) {
    std::string_view word = TakeUpTo(text, ' ');
    if (word == kUnprovenWord) {
      journey.is_unproven = true;
    } else if (word == kOnceUnprovenWord) {
      journey.was_unproven = true;
    } else if (word == kResentWord) {
      journey.is_resent = true;
    } else if (word == kWithheldWord) {
      journey.is_withheld = true;
    } else if (word.starts_with(kTagWord)) {
      journey.tag = PercentDecoded(word.substr(kTagWord.size()));
    } else if (word.starts_with(kStanceWord)) {
      journey.stance = PercentDecoded(word.substr(kStanceWord.size()));
    } else if (word.starts_with(kCheckpointWord)) {
      journey.checkpoint_table = TableOfWord(word.substr(kCheckpointWord.size()));
    } else if (word.find('/') != std::string_view::npos) {
      std::string site = PercentDecoded(TakeUpTo(word, '/'));
      journey.stops.push_back({std::move(site), TableOfWord(word)});
    }
  }
  return journey;
}

std::string DescribeStops(const std::vector<Journey::Stop>& stops) {
  std::string text;
  for (const Journey::Stop& stop : stops) {
    text += fmt::format(
        "{}{} at {}", text.empty() ? "" : ", then ",
        stop.table.name == kAnyTable ? "several tables" : ToString(stop.table),
        stop.site.empty() ? "an unknown site" : "site " + std::string(LastingPartOf(stop.site)));
  }
  return text;
}

std::string ExceptionInMark(const TableName& table, std::string_view journey) {
  return fmt::format(";{}:{}", WordOfTable(table), journey);
}

void MarkInForce::Set(std::string_view mark, std::string_view unproven_in) {
  is_set_ = !mark.empty();
  if (!is_set_ || (mark == mark_ && unproven_in == unproven_in_)) {
    return;
  }
  mark_ = mark;
  unproven_in_ = unproven_in;
  vias_.clear();
  journeys_ = {{TableName(), ParseJourney(TakeUpTo(mark, ';'))}};
  while (!mark.empty()) {
    std::string_view exception = TakeUpTo(mark, ';');
    const TableName table = TableOfWord(TakeUpTo(exception, ':'));
    journeys_[table] = ParseJourney(exception);
  }
}

void MarkInForce::StampNow(Record& record, Storage& storage) {
  if (auto* const row = std::get_if<RowRecord>(&record)) {
    row->via = storage.Copy(ViaOf(row->schema->table.name));
  } else if (auto* const truncate = std::get_if<TruncateRecord>(&record)) {
    const std::span<TruncatedTable> tables = storage.CopyArray(truncate->tables);
    for (TruncatedTable& table : tables) {
      table.via = storage.Copy(ViaOf(table.schema->table.name));
    }
    truncate->tables = tables;
  } else if (auto* const change = std::get_if<DdlRecord>(&record)) {
    const auto stamped = std::make_shared<Ddl>(*change->ddl);
    stamped->via = ViaOf(stamped->table.name);
    storage.Keep(stamped, sizeof(Ddl) + stamped->native.size() + stamped->statement.size());
    change->ddl = stamped.get();
  }
}

const std::string& MarkInForce::ViaOf(const TableName& table) {
  const auto [entry, is_new] = vias_.try_emplace(table);
  if (is_new) {
    // An engine without schemas names one only as a source.
    const TableName own = journeys_.contains(table) ? table : TableName{"", table.name};
    Journey journey = journeys_[journeys_.contains(own) ? own : TableName()];
    if (!unproven_in_.empty()) {
      journey.is_unproven = true;
      journey.checkpoint_table.schema = unproven_in_;
    }
    for (Journey::Stop& stop : journey.stops) {
      stop.table = stop.table.name.empty() ? table : stop.table;
    }
    entry->second = ToText(journey);
  }
  return entry->second;
}

}  // namespace trailgate
