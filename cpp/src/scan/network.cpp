#include "scan/network.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hogscan {

namespace {

/// The weights whose products share a 16-bit sum add up to no more than this, either way.
constexpr float kLargestSum = 32767.0F / kActivationOne - 8;
/// Of a hidden value, as trained networks give them.
constexpr float kTypicalActivation = 0.08F;

/// The smallest step of one channel's weights at which nothing overflows in `dot_bytes`.
float step_of(const std::vector<float>& weights) {
  float step = 1e-20F;
  for (auto run = weights.begin(); run != weights.end(); run += kRunInputs) {
    std::array<float, 4> sums{};  // Of the even and the odd pairs, by sign.
    for (int i = 0; i < kRunInputs; ++i) {
      sums.at((i & 2) + static_cast<int>(run[i] < 0)) += std::abs(run[i]);
      step = std::max(step, std::abs(run[i]) / 126);
    }
    step = std::max(step, *std::max_element(sums.begin(), sums.end()) / kLargestSum);
  }
  return step;
}

}  // namespace

PreparedNetwork::PreparedNetwork(const Network& network)
    : patch_bytes_(std::ptrdiff_t{input_of(network).places()} * kPatchChannels),
      room_(kPatchesAtOnce * patch_bytes_) {
  Volume input = input_of(network);
  for (const Layer& layer : network.layers) {
    const bool is_first = layers_.empty();
    const bool is_last = &layer == &network.layers.back();
    Product& product = layers_.emplace_back(product_of(layer, input));
    quantise(product, input.channels, layer.kernel.width * input.channels,
             is_first ? float{kPatchZero} / kActivationOne : kTypicalActivation, is_last);
    room_ = std::max(room_, static_cast<std::ptrdiff_t>(product.rows.size()) * product.channels);
    operations_ += static_cast<double>(product.weights.size()) * product.places;
    input = output_of(layer, input);
  }
}

PreparedNetwork::Product PreparedNetwork::product_of(const Layer& layer, Volume input) {
  const Volume output = output_of(layer, input);
  Product product;
  product.places = output.places();
  product.channels = round_up(output.channels, kChannelGroup);
  const auto offset = [&](int x, int y) { return (y * input.size.width + x) * input.channels; };
  for (int patch = 0; patch < kPatchesAtOnce; ++patch) {
    for (int y = 0; y < output.size.height; ++y) {
      for (int x = 0; x < output.size.width; ++x) {
        product.out_rows.push_back(static_cast<int>(product.rows.size()) * product.channels);
        product.rows.push_back(
            offset(x * layer.stride, patch * input.size.height + y * layer.stride));
      }
    }
  }
  product.rows.resize(product.rows.size() + kSpareRows);
  for (int y = 0; y < layer.kernel.height; ++y) {
    for (int i = 0; i < layer.kernel.width * input.channels; ++i)
      product.terms.push_back(offset(0, y) + i);
  }
  for (auto from = layer.weights.begin(); from != layer.weights.end(); from += output.channels) {
    product.weights.insert(product.weights.end(), from, from + output.channels);
    product.weights.resize(product.weights.size() + product.channels - output.channels);
  }
  product.biases = layer.biases;
  product.biases.resize(product.channels);
  return product;
}

/// Each channel gets a scale of its own. Its bias makes up for the rounding at a typical input.
void PreparedNetwork::quantise(Product& product, int inputs, int row_inputs, float typical_input,
                               bool is_last) {
  const auto terms = static_cast<std::ptrdiff_t>(product.terms.size());
  for (std::ptrdiff_t k = 0; k < terms; ++k) {
    if (k % row_inputs % kRunInputs == 0) product.runs.push_back(product.terms[k]);
  }
  // Each row of the kernel is filled up to whole runs with weights of zero.
  const std::ptrdiff_t filled_row = round_up(row_inputs, kRunInputs);
  const std::ptrdiff_t filled = terms / row_inputs * filled_row;
  std::vector<float> weights(filled);
  std::int8_t* bytes = product.byte_weights.reserve(filled * product.channels);
  for (std::ptrdiff_t channel = 0; channel < product.channels; ++channel) {
    for (std::ptrdiff_t k = 0; k < terms; ++k)
      weights[k / row_inputs * filled_row + k % row_inputs] =
          product.weights[k * product.channels + channel];
    const float step = step_of(weights);
    const std::ptrdiff_t lane = channel % kChannelGroup;
    std::int8_t* own = bytes + (channel - lane) * filled + 4 * lane;
    // Neighbouring inputs of one channel are alike, so each weight makes up for the one before.
    std::vector<float> carried(inputs);
    for (std::ptrdiff_t k = 0; k < filled; ++k) {
      const bool is_filling = k % filled_row >= row_inputs;
      float& carry = carried[k % filled_row % inputs];
      const float rounded = is_filling ? 0 : std::round((weights[k] + carry) / step);
      own[k / 4 * 4 * kChannelGroup + k % 4] = static_cast<std::int8_t>(rounded);
      carry += weights[k] - rounded * step;
    }
    const float lost = std::accumulate(carried.begin(), carried.end(), 0.0F);
    const float bias = product.biases[channel] + lost * typical_input;
    product.byte_scales.push_back(is_last ? step / kActivationOne : step);
    product.byte_biases.push_back(is_last ? bias : bias * kActivationOne + 0.5F);
  }
}

std::uint8_t* PreparedNetwork::patches_in(NetworkScratch& scratch) const {
  return scratch.bytes[0].reserve(room_);
}

const float* PreparedNetwork::run_in_bytes(int count, NetworkScratch& scratch,
                                           const Kernels& kernels) const {
  std::uint8_t* inputs = scratch.bytes[0].data();
  std::uint8_t* outputs = scratch.bytes[1].reserve(room_);
  float* results = scratch.floats[0].reserve((kPatchesAtOnce + kSpareRows) * output_pitch());
  for (const Product& p : layers_) {
    const bool is_last = &p == &layers_.back();
    kernels.byte_layer({inputs, p.rows.data(), count * p.places, p.runs.data(),
                        static_cast<int>(p.runs.size()), p.byte_weights.data(), p.channels,
                        p.byte_scales.data(), p.byte_biases.data(), is_last ? nullptr : outputs,
                        is_last ? results : nullptr});
    std::swap(inputs, outputs);
  }
  return results;
}

const float* PreparedNetwork::run_in_floats(int count, NetworkScratch& scratch,
                                            const Kernels& kernels) const {
  float* inputs = scratch.floats[0].reserve(room_);
  float* outputs = scratch.floats[1].reserve(room_);
  std::transform(scratch.bytes[0].data(), scratch.bytes[0].data() + count * patch_bytes_, inputs,
                 [](std::uint8_t byte) { return static_cast<float>(byte) / kActivationOne; });
  for (const Product& p : layers_) {
    float* end = outputs;
    for (int row = 0; row < count * p.places; ++row)
      end = std::copy(p.biases.begin(), p.biases.end(), end);
    kernels.float_product({inputs, p.rows.data(), count * p.places, p.terms.data(),
                           static_cast<int>(p.terms.size()), p.weights.data(), p.channels, outputs,
                           p.out_rows.data()});
    if (&p != &layers_.back())
      std::transform(outputs, end, outputs,
                     [](float value) { return std::clamp(value, 0.0F, 1.0F); });
    std::swap(inputs, outputs);
  }
  return inputs;
}

}  // namespace hogscan
