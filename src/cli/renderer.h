#pragma once

#include <iosfwd>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace trailgate {

// Lays out one kind of view as whole lines of text.
struct Renderer {
  std::string_view view;
  void (*render)(const nlohmann::json& data, std::ostream& out);
};

// A view that has no renderer of its own is shown as indented JSON.
void RenderView(std::string_view view, const nlohmann::json& data, std::ostream& out);

}  // namespace trailgate
