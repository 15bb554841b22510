#pragma once

#include <cstdint>

#include "hogscan/verifier.hpp"

namespace hogscan {

constexpr int kPatchChannels = 4;
/// A network's outputs before those of the classes.
constexpr int kBoxOutputs = 4;

/// The values that go into or come out of a layer, for one patch.
struct Volume {
  Size size;
  int channels = 0;

  [[nodiscard]] int places() const { return size.width * size.height; }
};

inline Volume input_of(const Network& network) { return {network.patch.size, kPatchChannels}; }

inline Volume output_of(const Layer& layer, Volume input) {
  return {{(input.size.width - layer.kernel.width) / layer.stride + 1,
           (input.size.height - layer.kernel.height) / layer.stride + 1},
          static_cast<int>(layer.biases.size())};
}

/// Throws Error if it is out of range.
void validate(const PatchShape& patch);

}  // namespace hogscan
