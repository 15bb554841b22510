// The hot loops of training a network. python/hogscan/training/network/ has the rest.
#include <algorithm>

#include "bindings.hpp"
#include "runtime/check.hpp"
#include "runtime/dispatch.hpp"
#include "unlocked.hpp"

namespace hogscan::bindings {

namespace {

using Offsets = py::array_t<int, py::array::c_style>;
/// Written in place, so never converted.
using Target = py::array_t<float, py::array::c_style>;

std::int64_t farthest(const Offsets& offsets) {
  check(offsets.size() > 0, "there are no offsets");
  int lowest = 0;
  int highest = 0;
  for (const int *offset = offsets.data(), *end = offset + offsets.size(); offset != end;
       ++offset) {
    lowest = std::min(lowest, *offset);
    highest = std::max(highest, *offset);
  }
  check(lowest == 0, "an offset is negative");
  return highest;
}

void add_product(const Floats& left, const Offsets& rows, const Offsets& terms, const Floats& right,
                 Target& out, const Offsets& out_rows) {
  check(right.ndim() == 2 && right.shape(0) == terms.size() &&
            right.shape(1) % kChannelGroup == 0 && rows.size() == out_rows.size() &&
            farthest(rows) + farthest(terms) < left.size() &&
            farthest(out_rows) + right.shape(1) <= out.size(),
        "the product's shapes do not fit together");
  const FloatProduct product{left.data(),
                             rows.data(),
                             static_cast<int>(rows.size()),
                             terms.data(),
                             static_cast<int>(terms.size()),
                             right.data(),
                             static_cast<int>(right.shape(1)),
                             out.mutable_data(),
                             out_rows.data()};
  run_unlocked([&](const StopQuestion& /*stop*/) { active_kernels().float_product(product); });
}

Normalising batch_of(const Floats& values, const Floats& parameters, Target& moments) {
  check(values.ndim() == 2 && values.shape(1) % kChannelGroup == 0 &&
            parameters.size() == 2 * values.shape(1) && moments.size() == parameters.size(),
        "the batch's shapes do not fit together");
  return {values.data(),
          values.shape(0),
          values.shape(1),
          parameters.data(),
          parameters.data() + values.shape(1),
          moments.mutable_data()};
}

Target normalise(const Floats& values, const Floats& parameters, Target& moments) {
  const Normalising batch = batch_of(values, parameters, moments);
  Target activations({batch.rows, batch.channels});
  float* out = activations.mutable_data();
  run_unlocked([&](const StopQuestion& /*stop*/) { active_kernels().normalise_batch(batch, out); });
  return activations;
}

Target normalise_backward(const Floats& values, const Floats& parameters, Target& moments,
                          Target& gradient) {
  const Normalising batch = batch_of(values, parameters, moments);
  check(gradient.size() == values.size(), "the gradient has another size than the values");
  Target of_parameters({std::ptrdiff_t{2}, batch.channels});
  float* in_place = gradient.mutable_data();
  float* out = of_parameters.mutable_data();
  run_unlocked([&](const StopQuestion& /*stop*/) {
    active_kernels().normalise_batch_backward(batch, in_place, out);
  });
  return of_parameters;
}

/// A place is a row of x0, y0, x1, y1, the angle, and 1 if it is mirrored.
py::array_t<std::uint8_t> patches_of(const py::array& image, const PatchShape& shape,
                                     const Floats& rows) {
  check(rows.ndim() == 2 && rows.shape(1) == 6, "a place has six numbers");
  std::vector<PatchPlace> places;
  for (const float* row = rows.data(); row != rows.data() + rows.size(); row += 6)
    places.push_back({{row[0], row[1], row[2], row[3]}, row[4], row[5] != 0});
  const ImageView view = view_of(image);
  py::array_t<std::uint8_t> patches(
      {static_cast<int>(places.size()), shape.size.height, shape.size.width, 4});
  std::uint8_t* out = patches.mutable_data();
  run_unlocked([&](const StopQuestion& /*stop*/) { cut_patches(view, shape, places, out); });
  return patches;
}

}  // namespace

void bind_learning(py::module_& module) {
  const auto in_place = [](const char* name) { return py::arg(name).noconvert(); };
  module.attr("CHANNEL_GROUP") = kChannelGroup;
  module.attr("ACTIVATION_ONE") = kActivationOne;
  module.attr("LARGEST_ACTIVATION") = kLargestActivation;
  module.attr("PATCH_ZERO") = kPatchZero;
  module.attr("PATCH_DEVIATION") = kPatchDeviation;
  module.def("cut_patches", &patches_of);
  module.def("add_product", &add_product, py::arg("left"), py::arg("rows"), py::arg("terms"),
             py::arg("right"), in_place("out"), py::arg("out_rows"));
  module.def("normalise", &normalise, py::arg("values"), py::arg("parameters"),
             in_place("moments"));
  module.def("normalise_backward", &normalise_backward, py::arg("values"), py::arg("parameters"),
             in_place("moments"), in_place("gradient"));
}

}  // namespace hogscan::bindings
