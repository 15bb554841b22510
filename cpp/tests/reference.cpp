#include "reference.hpp"

#include <algorithm>
#include <cmath>

namespace hogscan::tests {

namespace {

constexpr double kTurn = 6.283185307179586;

template <class Visit>
void for_each(Size size, Visit visit) {
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) visit(x, y);
  }
}

int mirrored(int index, int size) {
  while (index < 0 || index >= size) index = index < 0 ? -index : 2 * size - 2 - index;
  return index;
}

const double* replicated(const Grid& grid, int x, int y) {
  return grid.at(std::clamp(x, 0, grid.size().width - 1), std::clamp(y, 0, grid.size().height - 1));
}

/// The bilinear share of a pixel in a cell.
double share(int pixel, int cell_index, int cell) {
  return std::max(1 - std::abs((pixel + 0.5) / cell - 0.5 - cell_index), 0.0);
}

/// The magnitude and the angle, in turns, of each pixel. Floats, to break ties as the kernels do.
template <class Value>
Grid gradients(Size size, int channels, Value value) {
  Grid result(size, 2);
  for_each(size, [&](int x, int y) {
    float longest = 0;
    for (int c = 0; c < channels; ++c) {
      const float dx = value(x + 1, y, c) - value(x - 1, y, c);
      const float dy = value(x, y + 1, c) - value(x, y - 1, c);
      if (dx * dx + dy * dy <= longest) continue;
      longest = dx * dx + dy * dy;
      result.at(x, y)[0] = std::sqrt(longest);
      result.at(x, y)[1] = 1 + std::atan2(double{dy}, double{dx}) / kTurn;
    }
  });
  return result;
}

void normalise(const DalalTriggs& d, double* block, int count) {
  if (d.normalisation == Normalisation::none) return;
  const bool squares =
      d.normalisation == Normalisation::l2_hys || d.normalisation == Normalisation::l2;
  const auto divide = [&](double floor) {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += squares ? block[i] * block[i] : block[i];
    for (int i = 0; i < count; ++i) block[i] /= (squares ? std::sqrt(sum) : sum) + floor;
  };
  divide(0.1 * count);
  for (int i = 0; i < count; ++i) {
    if (d.normalisation == Normalisation::l1_sqrt) block[i] = std::sqrt(block[i]);
    if (d.normalisation == Normalisation::l2_hys) block[i] = std::min<double>(block[i], d.clip);
  }
  if (d.normalisation == Normalisation::l2_hys) divide(1e-3);
}

void fill(const DalalTriggs& d, const Grid& pixels, Size padded, Size padding, Size shift,
          Grid& grid) {
  const Grid gradient = gradients(padded, pixels.channels(), [&](int x, int y, int c) {
    const auto value =
        static_cast<float>(pixels.at(mirrored(x - padding.width, pixels.size().width),
                                     mirrored(y - padding.height, pixels.size().height))[c]);
    return d.gamma ? std::sqrt(value) : value;
  });
  const Size cells{d.block.width / d.cell.width, d.block.height / d.cell.height};
  const double sigma = d.sigma > 0 ? d.sigma : (d.block.width + d.block.height) / 8.0;
  for_each(d.block, [&](int x, int y) {
    const double distance = std::hypot(x - d.block.width / 2.0, y - d.block.height / 2.0) / sigma;
    for_each(cells, [&](int cx, int cy) {
      const double weight = std::exp(-distance * distance / 2) * share(x, cx, d.cell.width) *
                            share(y, cy, d.cell.height);
      if (weight == 0) return;
      const int first = (cx * cells.height + cy) * d.bins;
      for_each(grid.size(), [&](int column, int row) {
        const double* g = gradient.at(shift.width + column * d.block_stride.width + x,
                                      shift.height + row * d.block_stride.height + y);
        const double position = (g[1] * (d.is_signed ? 1 : 2) + 1) * d.bins - 0.5;
        const int bin = static_cast<int>(position);
        double* histogram = grid.at(column, row) + first;
        histogram[bin % d.bins] += weight * g[0] * (bin + 1 - position);
        histogram[(bin + 1) % d.bins] += weight * g[0] * (position - bin);
      });
    });
  });
  for_each(grid.size(), [&](int x, int y) { normalise(d, grid.at(x, y), grid.channels()); });
}

void normalise_cell(const Grid& histograms, int x, int y, double* out) {
  const double* own = histograms.at(x, y);
  for_each({2, 2}, [&](int block_x, int block_y) {
    double energy = 1e-4;
    for_each({2, 2}, [&](int i, int j) {
      const double* other = replicated(histograms, x + block_x + i - 1, y + block_y + j - 1);
      for (int d = 0; d < 9; ++d) energy += (other[d] + other[d + 9]) * (other[d] + other[d + 9]);
    });
    const auto capped = [&](double value) { return std::min(value / std::sqrt(energy), 0.2); };
    for (int d = 0; d < 18; ++d) out[d] += capped(own[d]) / 2;
    for (int d = 0; d < 9; ++d) {
      out[18 + d] += capped(own[d] + own[d + 9]) / 2;
      out[27 + 2 * block_y + block_x] += capped(own[d] + own[d + 9]) / std::sqrt(18);
    }
  });
}

void fill(const Felzenszwalb& d, const Grid& pixels, Size padded, Size padding, Size shift,
          Grid& grid) {
  const auto value = [&](int x, int y, int c) {
    const double* pixel = replicated(pixels, x - padding.width, y - padding.height);
    return static_cast<float>(pixel[c % pixels.channels()]) / 255;
  };
  const Grid gradient = gradients(padded, pixels.channels(), value);
  Grid histograms(grid.size(), 18);
  for_each(grid.size(), [&](int column, int row) {
    const int left = shift.width + column * d.cell;
    const int top = shift.height + row * d.cell;
    for_each({2 * d.cell + 1, 2 * d.cell + 1}, [&](int i, int j) {
      const int x = left - d.cell / 2 + i;
      const int y = top - d.cell / 2 + j;
      if (x < 1 || y < 1 || x > padded.width - 2 || y > padded.height - 2) return;
      // A vertical gradient lies between two directions, and takes the first.
      const int direction = static_cast<int>(gradient.at(x, y)[1] * 18 + 0.5 - 1e-9) % 18;
      histograms.at(column, row)[direction] +=
          gradient.at(x, y)[0] * share(x - left, 0, d.cell) * share(y - top, 0, d.cell);
    });
  });
  for_each(grid.size(), [&](int column, int row) {
    double* out = grid.at(column, row);
    normalise_cell(histograms, column, row, out);
    if (!d.colour) return;
    const auto mean = [&](int c) {
      double sum = 0;
      for_each({d.cell, d.cell}, [&](int x, int y) {
        sum += value(shift.width + column * d.cell + x, shift.height + row * d.cell + y, c);
      });
      return sum / (d.cell * d.cell);
    };
    const double luma = 0.299 * mean(0) + 0.587 * mean(1) + 0.114 * mean(2);
    out[31] = luma;
    out[32] = std::clamp(0.75 + 4 * (mean(0) - luma), 0.0, 1.5);
    out[33] = std::clamp(0.75 + 4 * (mean(2) - luma), 0.0, 1.5);
    for (int i = 0; i < 18; ++i) out[34] += histograms.at(column, row)[i];
    out[34] = 2 * std::sqrt(out[34]) / d.cell;
  });
}

/// Each output is the mean under a box around its centre. Shares are multiples of 1 / `steps`.
struct BoxFilter {
  double ratio;
  double width;
  double steps;

  [[nodiscard]] int first(int output) const {
    return static_cast<int>(std::floor((output + 0.5) * ratio - width / 2));
  }
  [[nodiscard]] double weight(int output, int source) const {
    const auto before = [&](int edge) {
      const double part = std::clamp((edge - (output + 0.5) * ratio) / width + 0.5, 0.0, 1.0);
      return std::round(part * steps) / steps;
    };
    return before(source + 1) - before(source);
  }
};

/// Results are rounded to multiples of 1 / `levels`.
Grid filtered(const Grid& source, Size size, BoxFilter across, BoxFilter down, double levels) {
  Grid result(size, source.channels());
  for_each(size, [&](int x, int y) {
    double* out = result.at(x, y);
    for_each({3, 3}, [&](int i, int j) {
      const int from_x = across.first(x) + i;
      const int from_y = down.first(y) + j;
      const double weight = across.weight(x, from_x) * down.weight(y, from_y);
      const double* pixel = replicated(source, from_x, from_y);
      for (int c = 0; c < source.channels(); ++c) out[c] += weight * pixel[c];
    });
    for (int c = 0; c < source.channels(); ++c) out[c] = std::round(out[c] * levels) / levels;
  });
  return result;
}

}  // namespace

Grid plain_pixels(const Picture& picture, bool grey) {
  Grid result(picture.size, grey ? 1 : std::min(picture.channels, 3));
  const std::uint8_t* pixel = picture.pixels.data();
  for_each(picture.size, [&](int x, int y) {
    std::copy_n(pixel, result.channels(), result.at(x, y));
    if (grey && picture.channels > 1) {
      *result.at(x, y) = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2] + 128) >> 8;
    }
    pixel += picture.channels;
  });
  return result;
}

Grid plain_level(const Grid& pixels, const Level& level, Resampling resampling) {
  if (resampling == Resampling::opencv) {
    const double across = static_cast<double>(pixels.size().width) / level.size.width;
    const double down = static_cast<double>(pixels.size().height) / level.size.height;
    return filtered(pixels, level.size, {across, 1, 256}, {down, 1, 256}, 1);
  }
  Grid octave = pixels;
  double ratio = level.scale;
  while (ratio >= 1.84) {
    const Size half{(octave.size().width + 1) / 2, (octave.size().height + 1) / 2};
    octave = filtered(octave, half, {2, 2, 2}, {2, 2, 2}, 1);
    ratio /= 2;
  }
  const double width = std::max(ratio, 1.0);
  return filtered(octave, level.size, {ratio, width, 64}, {ratio, width, 32768}, 64);
}

Grid plain_grid(const Descriptor& descriptor, const Grid& pixels, Size padding, Size shift) {
  const Size padded{pixels.size().width + 2 * padding.width,
                    pixels.size().height + 2 * padding.height};
  const GridShape shape =
      grid_shape(descriptor, {padded.width - shift.width, padded.height - shift.height});
  Grid grid({shape.columns, shape.rows}, shape.channels);
  std::visit([&](const auto& kind) { fill(kind, pixels, padded, padding, shift, grid); },
             descriptor);
  return grid;
}

}  // namespace hogscan::tests
