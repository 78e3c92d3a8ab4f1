#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "expr/moment.h"
#include "expr/node.h"

namespace trailgate {

// Reads text that `node` has returned, as a time of day or as a date with or without a time.
[[nodiscard]] Moment ReadMoment(const Node& node, std::string_view text, bool time_of_day);

// Compares one value with each of some others: as numbers if it is one or all the others are,
// likewise as dates or times, and otherwise as text.
class Comparer {
 public:
  Comparer(NodePtr subject, std::vector<NodePtr> others);

  [[nodiscard]] std::size_t Count() const { return operands_.size() - 1; }

  // Evaluates the subject, once for any number of comparisons.
  [[nodiscard]] State Load(const ChangeContext& change) { return Read(operands_.front(), change); }

  // Negative if the subject is the smaller. Means nothing unless the subject is present.
  [[nodiscard]] Outcome<int> CompareWith(std::size_t other, const ChangeContext& change);

 private:
  enum class Method : std::uint8_t { kText, kUnpaddedText, kNumber, kMoment, kTimeOfDay };

  struct Operand {
    NodePtr node;
    // Set for a constant, which is read only once.
    std::optional<State> fixed;
    std::string_view text;
    const Decimal* number = nullptr;
    Moment moment;
  };

  [[nodiscard]] Method Choose() const;
  [[nodiscard]] State Read(Operand& operand, const ChangeContext& change) const;

  std::vector<Operand> operands_;
  Method method_ = Method::kText;
};

}  // namespace trailgate
