#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <functional>

#include "admin/trail_search.h"

namespace trailgate {

// A place among the changes of one trail file, from which they are read in either direction.
class TrailBrowser {
 public:
  using Visitor = std::function<void(const TrailChange& change)>;

  explicit TrailBrowser(std::filesystem::path file);

  [[nodiscard]] const std::filesystem::path& Path() const { return path_; }
  [[nodiscard]] const TrailFileHeader& Header() const { return scanner_.Header(); }
  [[nodiscard]] std::uint64_t Offset() const { return place_.offset; }
  [[nodiscard]] bool InReverse() const { return reverse_; }

  // Goes to just before the first transaction that starts at or after `offset`.
  void MoveTo(std::uint64_t offset);
  void Turn(bool reverse) { reverse_ = reverse; }

  // Moves past `count` changes that pass `test`, and returns how many there were.
  std::uint64_t Step(std::uint64_t count, const ChangeTest& test, const Visitor& visit);

 private:
  // Just before the change with this number, of the transaction at this offset.
  struct Place {
    std::uint64_t offset = 0;
    std::uint64_t number = 0;

    auto operator<=>(const Place&) const = default;
  };

  [[nodiscard]] static Place PlaceOf(const TrailChange& change);
  [[nodiscard]] const TrailChange* Next();
  std::uint64_t StepBack(std::uint64_t count, const ChangeTest& test, const Visitor& visit);

  std::filesystem::path path_;
  TrailScanner scanner_;
  Place place_;
  // Whether the scanner stands at `place_`.
  bool positioned_ = true;
  bool reverse_ = false;
};

}  // namespace trailgate
