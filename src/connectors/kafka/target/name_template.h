#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/table_name.h"

namespace trailgate::kafka {

// Text with GoldenGate's keywords in it, as {tableName} or ${tableName}: a topic's name, or a key.
class NameTemplate {
 public:
  struct Part {
    enum class Kind : std::uint8_t { kText, kSchema, kTable, kFullName, kPrimaryKeys, kColumn };

    Kind kind = Kind::kText;
    // The text, or the column's name.
    std::string text;
  };

  NameTemplate() = default;

  // Throws kInvalidInput.
  NameTemplate(std::string_view text, const Location& where);

  [[nodiscard]] bool IsEmpty() const { return parts_.empty(); }
  [[nodiscard]] bool Has(Part::Kind kind) const;
  [[nodiscard]] bool NamesTable() const;
  [[nodiscard]] bool DependsOnRow() const;

  // Its parts, with text in place of those that the table alone decides.
  [[nodiscard]] std::vector<Part> For(const TableName& table) const;

  // For one that does not depend on the row. What Kafka allows in no topic's name becomes _.
  [[nodiscard]] std::string TopicFor(const TableName& table) const;

 private:
  std::vector<Part> parts_;
};

}  // namespace trailgate::kafka
