#pragma once

#include "kernels/kernels.hpp"

namespace hogscan {

/// Take it once per call, so that the whole call runs on one target.
const Kernels& active_kernels();

}  // namespace hogscan
