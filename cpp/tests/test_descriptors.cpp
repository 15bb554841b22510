// Both descriptors against plain loops, on every target and at every partial vector width.
#include <algorithm>
#include <cmath>

#include "reference.hpp"

namespace hogscan::tests {

namespace {

void check_grid(const std::string& name, const Descriptor& descriptor, Size size, int channels) {
  const Picture picture = make_picture(size, channels);
  const Grid expected = plain_grid(descriptor, plain_pixels(picture, false));
  const std::vector<double>& values = expected.values();
  // The angle's polynomial costs Dalal-Triggs some precision.
  const double tolerance = (std::holds_alternative<DalalTriggs>(descriptor) ? 1e-3 : 1e-5) *
                           std::max(1.0, *std::max_element(values.begin(), values.end()));
  on_every_target([&](const std::string& target) {
    const std::string what = name + " of " + std::to_string(size.width) + "x" +
                             std::to_string(size.height) + "x" + std::to_string(channels) + " on " +
                             target;
    std::vector<float> found(values.size() + 1, -1);
    compute(descriptor, picture.view(), found.data());
    int wrong = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      wrong += std::abs(found[i] - values[i]) <= tolerance ? 0 : 1;
    }
    expect(wrong == 0, what + ": " + std::to_string(wrong) + " values differ");
    expect(found.back() == -1, what + ": wrote past the grid");
  });
}

void check_sizes(const std::string& name, const Descriptor& descriptor, Size smallest) {
  // One vector; and just past 16, 32 and 64 of them, where kernels start a new vector or chunk.
  for (const int steps : {0, 16, 32, 65}) {
    const int width = smallest.width + steps * grid_step(descriptor).width + steps % 3;
    const int height = smallest.height + (steps == 16 ? 2 * grid_step(descriptor).height + 3 : 0);
    for (const int channels : {1, 3}) check_grid(name, descriptor, {width, height}, channels);
  }
}

}  // namespace

void test_descriptors() {
  for (int width = 16; width < 16 + 9 * 32; width += 9) {
    const int channels = width % 2 == 0 ? 1 : 3 + width / 2 % 2;
    check_grid("Dalal-Triggs", DalalTriggs{}, {width, 25}, channels);
    check_grid("Felzenszwalb", Felzenszwalb{8, true}, {width, 25}, channels);
  }
  const std::vector<DalalTriggs> geometries{
      {{6, 6}, {18, 18}, {6, 6}, 12, true, false, 0, Normalisation::l2},
      {{4, 5}, {8, 15}, {3, 4}, 7, false, true, 3, Normalisation::l1_sqrt},
      {{8, 8}, {16, 16}, {4, 4}, 18, true, true, 0, Normalisation::l1},
      {{8, 8}, {16, 16}, {8, 8}, 18, true, true, 0, Normalisation::l2_hys},
      {{3, 8}, {9, 16}, {3, 8}, 4, false, true, 0, Normalisation::none},
      {{8, 8}, {16, 16}, {8, 8}, 180, false, true, 0, Normalisation::l2},
      {{5, 5}, {5, 5}, {40, 7}, 2, false, false, 0, Normalisation::none},
  };
  for (const DalalTriggs& d : geometries) {
    check_sizes("Dalal-Triggs with " + std::to_string(d.bins) + " bins", d, d.block);
  }
  for (const int cell : {3, 4, 5, 6, 8, 21}) {
    check_sizes("Felzenszwalb with cell " + std::to_string(cell), Felzenszwalb{cell, cell % 3 == 0},
                {cell, cell});
  }
}

}  // namespace hogscan::tests
