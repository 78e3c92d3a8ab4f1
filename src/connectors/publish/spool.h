#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "connectors/publish/batch.h"

namespace trailgate::publish {

// The messages of the open transaction, which may yet be rolled back. Beyond some megabytes they
// wait in a nameless file of the home.
class Spool {
 public:
  void Add(std::shared_ptr<const Batch> batch);

  [[nodiscard]] bool IsEmpty() const { return parts_.empty(); }

  void ForEachContents(const std::function<void(const Contents&)>& take) const;

  // In order. The bytes last only for that call.
  void ForEach(const std::function<void(const Contents&, std::string_view bytes)>& take) const;

 private:
  struct Part {
    Contents contents;
    std::size_t size = 0;
    // Null if its bytes are in the file.
    std::shared_ptr<const Batch> held;
  };

  std::vector<Part> parts_;
  std::size_t held_bytes_ = 0;
  std::optional<File> file_;
};

}  // namespace trailgate::publish
