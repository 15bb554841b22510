#include "features/extractor.hpp"

namespace hogscan {

Extractor& Extractors::start(const Descriptor& descriptor, PixelSupply supply, const GridPart& part,
                             const Kernels& kernels) {
  std::unique_ptr<Extractor>& extractor = by_kind_.at(descriptor.index());
  if (!extractor)
    extractor = std::visit([](const auto& kind) { return make_extractor(kind); }, descriptor);
  extractor->start(descriptor, supply, part, kernels);
  return *extractor;
}

float* Extractors::next_packed_row(Extractor& extractor, GridShape shape, float* out) {
  float* row = row_.reserve(row_room(shape.columns, shape.channels));
  extractor.next_row(row);
  const std::ptrdiff_t stored = stored_channels(shape.channels);
  const int run = stored == shape.channels ? shape.columns : 1;
  for (int x = 0; x < shape.columns; x += run)
    out = std::copy_n(row + x * stored, run * shape.channels, out);
  return out;
}

}  // namespace hogscan
