// The model file; docs/model-format.md describes it. file.cpp has the envelope that all versions
// share, and these read and write what lies inside it.
#pragma once

#include <string>
#include <string_view>

#include "hogscan/model.hpp"

namespace hogscan {

/// Stops a little past the limit on a model's size. Errors do not name the path.
std::string read_model_file(const std::string& path);

std::string write_sections(Model model);
Model read_sections(std::string_view body);

Model read_version_1(std::string_view body);

}  // namespace hogscan
