#pragma once

#include "hogscan/model.hpp"
#include "hogscan/scan.hpp"

namespace hogscan {

/// Throws Error for a pyramid that is malformed, or whose scan would be past the limits.
void check_workload(const Pyramid& pyramid, const Model& model);

}  // namespace hogscan
