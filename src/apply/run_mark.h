#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "mapping/transit.h"
#include "model/journey.h"

namespace trailgate {

// Gives the transit its texts for changes that are written with this journey.
void DescribeJourney(const Journey& journey, Transit& transit);

// The mark of a plan that is being built. It says where the changes of each table have been, so a
// plan may be folded and rearranged only while all of them agree with it.
class RunMark {
 public:
  [[nodiscard]] bool Has(const Transit& transit) const {
    return transit.run == run_ || transit.of_run.empty();
  }
  [[nodiscard]] bool Admits(const Transit& transit) const;
  void Add(Transit& transit);

  // Empty until something has been added.
  [[nodiscard]] const std::string& Text();

  void StartNext();

 private:
  struct Entry {
    std::string journey;
    std::string merged;
    bool is_usual = true;
  };

  std::uint64_t run_ = 1;
  std::string usual_;
  std::map<TableName, Entry> tables_;
  std::string text_;
};

}  // namespace trailgate
