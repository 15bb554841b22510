#pragma once

#include <array>
#include <vector>

#include "kernels/kernels.hpp"
#include "model/shapes.hpp"
#include "runtime/buffer.hpp"

namespace hogscan {

/// Patches that go through a network together, so that its last layers have rows to share weights.
constexpr int kPatchesAtOnce = 16;

/// Each layer reads one buffer of a pair and writes the other. The patches go into `bytes[0]`.
struct NetworkScratch {
  std::array<Buffer<std::uint8_t>, 2> bytes;
  std::array<Buffer<float>, 2> floats;
};

/// A checked network, laid out for the kernels.
class PreparedNetwork {
 public:
  explicit PreparedNetwork(const Network& network);

  [[nodiscard]] std::ptrdiff_t patch_bytes() const { return patch_bytes_; }
  /// Floats from one patch's outputs to the next.
  [[nodiscard]] std::ptrdiff_t output_pitch() const { return layers_.back().channels; }
  /// The multiply-adds for one patch.
  [[nodiscard]] double operations() const { return operations_; }

  /// Where the caller writes up to kPatchesAtOnce patches.
  std::uint8_t* patches_in(NetworkScratch& scratch) const;

  /// These return the outputs of the first `count` patches, which lie in `scratch`.
  const float* run_in_bytes(int count, NetworkScratch& scratch, const Kernels& kernels) const;
  const float* run_in_floats(int count, NetworkScratch& scratch, const Kernels& kernels) const;

 private:
  /// A layer as a matrix product: a row for each place in each patch, and a term for each input.
  struct Product {
    int places = 0;
    /// Filled up to whole groups, as are the weights.
    int channels = 0;
    std::vector<int> rows;
    std::vector<int> out_rows;
    std::vector<int> terms;
    std::vector<float> weights;
    std::vector<float> biases;
    /// As ByteLayer takes them.
    std::vector<int> runs;
    Buffer<std::int8_t> byte_weights;
    std::vector<float> byte_scales;
    std::vector<float> byte_biases;
  };

  static Product product_of(const Layer& layer, Volume input);
  static void quantise(Product& product, int inputs, int row_inputs, float typical_input,
                       bool is_last);

  std::vector<Product> layers_;
  std::ptrdiff_t patch_bytes_;
  /// The values that a buffer of the scratch must hold.
  std::ptrdiff_t room_ = 0;
  double operations_ = 0;
};

}  // namespace hogscan
