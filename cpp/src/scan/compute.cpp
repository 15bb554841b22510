// The grid of a whole image at its own size and precision, without a pyramid.
#include "runtime/check.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/float_scope.hpp"
#include "scan/memory.hpp"

namespace hogscan {

void compute(const Descriptor& descriptor, const ImageView& image, float* out,
             const std::function<bool()>& should_stop) {
  const FloatScope scope;
  validate(descriptor);
  const Kernels& kernels = active_kernels();
  const Pixels pixels(image, false, kernels);
  const GridShape shape = grid_shape(descriptor, pixels.size());
  check(shape.rows > 0 && shape.columns > 0, "the image (", image.width, "x", image.height,
        ") is too small for this descriptor");
  ImageRows rows(pixels, kernels);
  GridPart part;
  part.size = pixels.size();
  part.columns = shape.columns;

  Team team(1, should_stop);
  const Lease lease(Workspace::of_this_thread(), team.size());
  Extractors& extractors = lease.memory().workers[0]->extractors;
  Extractor& extractor = extractors.start(descriptor, {&rows}, part, kernels);
  for (int y = 0; y < shape.rows; ++y) {
    team.checkpoint();
    out = extractors.next_packed_row(extractor, shape, out);
  }
}

}  // namespace hogscan
