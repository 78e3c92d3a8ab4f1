#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "connectors/json/format.h"

namespace trailgate::publish {

// The NAME=VALUE options of a target's URL. Each method throws kInvalidInput for a bad value.
class Options {
 public:
  using Values = std::map<std::string, std::string, std::less<>>;

  struct Unit {
    std::string_view suffix;
    std::uint64_t factor = 1;
  };

  Options(Values values, Location where) : values_(std::move(values)), where_(std::move(where)) {}

  // Reads NAME=VALUE&NAME=VALUE, of which each name must be in `known`.
  [[nodiscard]] static Values Parse(std::string_view text, std::span<const std::string_view> known,
                                    const Location& where);

  // `own`, and those of ReadFormat().
  [[nodiscard]] static std::vector<std::string_view> Names(std::vector<std::string_view> own);

  [[nodiscard]] json::Format ReadFormat() const;

  [[nodiscard]] std::string Text(std::string_view name, std::string_view otherwise = "") const;
  [[nodiscard]] bool Flag(std::string_view name, bool otherwise) const;

  // A number above 0, times the factor of the unit that follows it.
  [[nodiscard]] std::optional<std::uint64_t> Amount(std::string_view name,
                                                    std::span<const Unit> units,
                                                    std::string_view example) const;

 private:
  // The index of its value, or `otherwise` if it is not given.
  [[nodiscard]] std::size_t Choice(std::string_view name, const std::vector<std::string>& words,
                                   std::size_t otherwise) const;
  [[nodiscard]] Error BadValue(std::string_view name, std::string_view wanted) const;

  Values values_;
  Location where_;
};

}  // namespace trailgate::publish
