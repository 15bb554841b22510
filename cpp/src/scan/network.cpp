#include "scan/network.hpp"

#include <algorithm>
#include <cmath>

namespace hogscan {

namespace {

/// The byte kernel works on blocks of up to this many rows.
constexpr int kSpareRows = 8;

}  // namespace

PreparedNetwork::PreparedNetwork(const Network& network)
    : patch_bytes_(std::ptrdiff_t{input_of(network).places()} * kPatchChannels),
      room_(kPatchesAtOnce * patch_bytes_) {
  Volume input = input_of(network);
  for (const Layer& layer : network.layers) {
    const bool is_first = layers_.empty();
    const bool is_last = &layer == &network.layers.back();
    Product& product = layers_.emplace_back(product_of(layer, input));
    quantise(product, is_first ? float{kPatchZero} / kActivationOne : 0,
             is_last ? 1 : kActivationOne);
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
void PreparedNetwork::quantise(Product& product, float typical_input, float output_one) {
  const auto terms = static_cast<std::ptrdiff_t>(product.terms.size());
  for (std::ptrdiff_t k = 0; k < terms; k += 4) product.byte_terms.push_back(product.terms[k]);
  std::int8_t* bytes = product.byte_weights.reserve(terms * product.channels);
  for (std::ptrdiff_t channel = 0; channel < product.channels; ++channel) {
    const auto weight = [&](std::ptrdiff_t k) {
      return product.weights[k * product.channels + channel];
    };
    float step = 1e-20F;
    for (std::ptrdiff_t k = 0; k < terms; ++k) step = std::max(step, std::abs(weight(k)) / 127);
    const std::ptrdiff_t lane = channel % kChannelGroup;
    std::int8_t* own = bytes + (channel - lane) * terms + 4 * lane;
    float lost = 0;
    for (std::ptrdiff_t k = 0; k < terms; ++k) {
      const float rounded = std::round(weight(k) / step);
      own[k / 4 * 4 * kChannelGroup + k % 4] = static_cast<std::int8_t>(rounded);
      lost += weight(k) - rounded * step;
    }
    product.byte_scales.push_back(step / kActivationOne * output_one);
    product.byte_biases.push_back((product.biases[channel] + lost * typical_input) * output_one);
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
    kernels.byte_layer({inputs, p.rows.data(), count * p.places, p.byte_terms.data(),
                        static_cast<int>(p.byte_terms.size()), p.byte_weights.data(), p.channels,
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
