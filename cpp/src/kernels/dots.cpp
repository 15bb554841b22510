// The kernels that multiply bytes, once more for CPUs with a four-byte dot product: VNNI beside
// AVX-512, and sdot on aarch64. As in target.cpp, no standard-library templates.
#define HOGSCAN_DOTS
#include "kernels/network.hpp"
#include "kernels/score.hpp"

namespace hogscan::dots {

Kernels with_dot_products(Kernels table) {
  table.reject_windows = reject_windows;
  table.sift_windows = sift_windows;
  table.byte_layer = byte_layer;
  return table;
}

}  // namespace hogscan::dots
