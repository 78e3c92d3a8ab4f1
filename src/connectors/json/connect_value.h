#pragma once

#include <gmpxx.h>

#include <string>
#include <string_view>

#include "connectors/json/connect_type.h"

namespace trailgate::json {

// Writes canonical texts as Kafka's JsonConverter writes Debezium's values. It throws a
// RefusedChange for one that its type cannot hold.
class ConnectValueWriter {
 public:
  void Append(std::string& out, const ConnectType& type, std::string_view text);

  // For a value that the source did not log: the placeholder that Debezium's consumers know.
  static void AppendUnavailable(std::string& out, const ConnectType& type);

 private:
  void AppendScalar(std::string& out, const ConnectType& type, std::string_view text);
  void AppendArray(std::string& out, const ConnectType& type, std::string_view text);
  // Takes an array's next element into `element_`. Returns false if it is NULL.
  bool TakeElement(std::string_view& text, char delimiter);
  void AppendBits(std::string& out, const ConnectType& type, std::string_view text);
  // The number times ten to the `scale`, in two's complement and then Base64.
  void AppendUnscaled(std::string& out, std::string_view number, std::int64_t scale);

  // Kept from one value to the next, so that none needs memory of its own.
  std::string element_;
  std::string money_;
  std::string digits_;
  mpz_class unscaled_;
};

}  // namespace trailgate::json
