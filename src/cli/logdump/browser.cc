#include "cli/logdump/browser.h"

#include <deque>
#include <utility>

#include "base/stop.h"

namespace trailgate {

TrailBrowser::TrailBrowser(std::filesystem::path file) : path_(std::move(file)), scanner_(path_) {}

void TrailBrowser::MoveTo(std::uint64_t offset) {
  place_ = {offset};
  positioned_ = false;
}

std::uint64_t TrailBrowser::Step(std::uint64_t count, const ChangeTest& test,
                                 const Visitor& visit) {
  if (reverse_) {
    return StepBack(count, test, visit);
  }
  std::uint64_t found = 0;
  while (found < count) {
    const TrailChange* const change = Next();
    if (change == nullptr) {
      break;
    }
    if (test(*change)) {
      visit(*change);
      ++found;
    }
  }
  return found;
}

TrailBrowser::Place TrailBrowser::PlaceOf(const TrailChange& change) {
  return {change.position.offset, change.number};
}

const TrailChange* TrailBrowser::Next() {
  ThrowIfStopRequested();
  if (!std::exchange(positioned_, true)) {
    scanner_.Seek(place_.offset);
  }
  const TrailChange* change = scanner_.Next();
  while (change != nullptr && PlaceOf(*change) < place_) {
    change = scanner_.Next();
  }
  if (change != nullptr) {
    place_ = {change->position.offset, change->number + 1};
  }
  return change;
}

// Blocks can only be read forward, so one pass notes the places, and each is then sought.
std::uint64_t TrailBrowser::StepBack(std::uint64_t count, const ChangeTest& test,
                                     const Visitor& visit) {
  positioned_ = false;
  scanner_.Seek(0);
  std::deque<Place> places;
  for (const TrailChange* change = scanner_.Next(); change != nullptr && PlaceOf(*change) < place_;
       change = scanner_.Next()) {
    ThrowIfStopRequested();
    if (test(*change)) {
      places.push_front(PlaceOf(*change));
    }
    if (places.size() > count) {
      places.pop_back();
    }
  }
  for (const Place& place : places) {
    place_ = place;
    if (const TrailChange* const change = Next()) {
      visit(*change);
    }
    place_ = place;
    positioned_ = false;
  }
  return places.size();
}

}  // namespace trailgate
