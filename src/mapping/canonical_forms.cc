#include "mapping/canonical_forms.h"

#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "model/number_text.h"

namespace trailgate {
namespace {

// Takes the parser's events, since a parsed document would hold each number as a double.
class JsonSpeller final : public nlohmann::json_sax<nlohmann::json> {
 public:
  [[nodiscard]] const std::string& Result() const { return open_.front().items; }

  bool null() override { return Add("n"); }
  bool boolean(bool value) override { return Add(value ? "t" : "f"); }
  bool number_integer(number_integer_t value) override { return AddNumber(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override {
    return AddNumber(std::to_string(value));
  }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return AddNumber(text);
  }
  bool string(string_t& value) override { return Add(Counted(value)); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override {
    open_.emplace_back().is_object = true;
    return true;
  }
  bool key(string_t& name) override {
    open_.back().name = Counted(name);
    return true;
  }
  bool end_object() override {
    std::string spelt = "{";
    for (const auto& [name, value] : open_.back().members) {
      spelt += name;
      spelt += value;
    }
    open_.pop_back();
    return Add(std::move(spelt) + '}');
  }

  bool start_array(std::size_t /*size*/) override {
    open_.emplace_back().items = "[";
    return true;
  }
  bool end_array() override {
    std::string spelt = std::move(open_.back().items);
    open_.pop_back();
    return Add(std::move(spelt) + ']');
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  struct Container {
    bool is_object = false;
    std::string items;
    std::map<std::string, std::string> members;
    std::string name;
  };

  // Each level copies all that is inside it. No database that respells JSON nests this deep.
  static constexpr std::size_t kDeepest = 20'000;

  static std::string Counted(const std::string& text) {
    return '"' + std::to_string(text.size()) + ':' + text;
  }

  bool AddNumber(const std::string& text) {
    std::string spelt = "#";
    return AppendCanonicalNumber(text, spelt) && Add(spelt + ';');
  }

  bool Add(std::string spelt) {
    Container& container = open_.back();
    if (container.is_object) {
      container.members.insert_or_assign(container.name, std::move(spelt));
    } else {
      container.items += spelt;
    }
    return open_.size() < kDeepest;
  }

  std::vector<Container> open_ = std::vector<Container>(1);
};

}  // namespace

bool AppendCanonicalNumber(std::string_view text, std::string& out) {
  const std::optional<NumberText> number = ParseNumber(text);
  if (!number) {
    return false;
  }
  out += number->negative ? '-' : '+';
  out += number->digits;
  out += 'e';
  out += std::to_string(number->exponent);
  return true;
}

bool AppendCanonicalJson(std::string_view text, std::string& out) {
  JsonSpeller speller;
  if (!nlohmann::json::sax_parse(text, &speller)) {
    return false;
  }
  out += speller.Result();
  return true;
}

}  // namespace trailgate
