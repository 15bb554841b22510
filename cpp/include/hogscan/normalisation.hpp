#pragma once

namespace hogscan {

/// Of a Dalal-Triggs block.
enum class Normalisation { l2_hys, l2, l1_sqrt, l1, none };

}  // namespace hogscan
