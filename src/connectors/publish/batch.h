#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db/publisher.h"

namespace trailgate::publish {

// What a run of messages is about.
struct Contents {
  struct Table {
    TableName name;
    // Empty where there are no topics.
    std::string topic;
    // The last change that had messages for this table, and how many.
    TrailPosition transaction;
    std::uint64_t ordinal = 0;
    std::uint64_t messages = 0;
    // Its last entry in `shares`.
    std::size_t share = SIZE_MAX;
  };

  // How many messages one transaction has for one table.
  struct Share {
    BeginRecord transaction;
    std::size_t table = 0;
    std::uint64_t messages = 0;
  };

  std::vector<Table> tables;
  // Only if the format names transactions. Those of one transaction stand together.
  std::vector<Share> shares;
};

// Messages end to end, framed as their sink needs them.
struct Batch : Messages {
  using Renderer = std::vector<std::string> (*)(const Batch&);

  explicit Batch(Renderer given) : renderer(given) {}

  [[nodiscard]] std::size_t Bytes() const override { return bytes.size(); }
  [[nodiscard]] std::vector<std::string> Render() const override { return renderer(*this); }

  Renderer renderer;
  Contents contents;
  std::string bytes;
};

}  // namespace trailgate::publish
