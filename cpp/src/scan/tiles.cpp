#include "scan/tiles.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "hogscan/limits.hpp"
#include "scan/levels.hpp"

namespace hogscan {

namespace {

/// Wider tiles would push the ring of feature rows out of the second cache.
constexpr int kTileWidth = 1400;
/// A tile may take this much longer than its size says, by its content and its seams.
constexpr double kOverrun = 0.1;
/// What a tile costs beyond its own vectors: the border that normalising needs, and its seams.
constexpr double kExtraRows = 4.5;
constexpr double kExtraColumns = 3;

/// The extremes, side by side, of the windows that are searched on a level.
struct WindowSizes {
  Size smallest{limits::kWindowSide, limits::kWindowSide};
  Size largest;
};

WindowSizes window_sizes(const Model& model, const Level& level, const Pyramid& pyramid) {
  WindowSizes sizes;
  for (const Template& t : model.templates) {
    if (window_count(t, level, pyramid).width == 0) continue;
    sizes.smallest = {std::min(sizes.smallest.width, t.window.width),
                      std::min(sizes.smallest.height, t.window.height)};
    sizes.largest = {std::max(sizes.largest.width, t.window.width),
                     std::max(sizes.largest.height, t.window.height)};
  }
  return sizes;
}

/// A grid has vectors at pixels `shift + i * cell`. Windows start at those that are multiples of
/// the stride, up to pixel `last`.
Starts starts_on(int shift, int cell, int stride, int last) {
  Starts starts{0, stride / std::gcd(stride, cell), 0};
  const auto first_pixel = [&] { return shift + starts.first * cell; };
  while (first_pixel() % stride != 0 && first_pixel() <= last) ++starts.first;
  if (first_pixel() <= last) starts.count = (last - first_pixel()) / (starts.step * cell) + 1;
  return starts;
}

Starts share_of(Starts all, std::int64_t index, int shares) {
  const auto begin = static_cast<int>(index * all.count / shares);
  const auto end = static_cast<int>((index + 1) * all.count / shares);
  return {all.first + begin * all.step, all.step, end - begin};
}

/// In grid vectors.
double cost_of(const Tile& tile) {
  return (tile.rows + kExtraRows) * (tile.part.columns + kExtraColumns);
}

/// All the windows of one grid, before they are cut.
struct Sheet {
  Tile whole;
  /// In grid vectors.
  GridShape grid;
  GridShape largest_window;

  /// The rows of the grid that any window covers.
  [[nodiscard]] Starts rows() const {
    const int end = std::min(whole.down.last() + largest_window.rows, grid.rows);
    return {whole.down.first, 1, end - whole.down.first};
  }

  /// Strip x of so many, as one tile.
  [[nodiscard]] Tile strip(int x, int strips) const {
    Tile tile = whole;
    tile.across = share_of(whole.across, x, strips);
    const int end_column = std::min(tile.across.last() + largest_window.columns, grid.columns);
    tile.part.first_column = tile.across.first;
    tile.part.columns = end_column - tile.across.first;
    tile.part.first_row = rows().first;
    tile.rows = rows().count;
    tile.reach = largest_window.rows - 1;
    return tile;
  }

  /// Of the largest, if bands are even. The last strip gets the rounding.
  [[nodiscard]] double cost_per_piece(Size pieces) const {
    Tile tile = strip(pieces.width - 1, pieces.width);
    tile.rows = ceil_div(tile.rows, pieces.height);
    return cost_of(tile);
  }

  [[nodiscard]] double total_cost(Size pieces) const {
    return cost_per_piece(pieces) * pieces.width * pieces.height;
  }

  /// Cuts until a piece costs no more than `affordable`, or would be too small.
  [[nodiscard]] Size pieces_for(double affordable, int cell_width) const {
    const int widest = std::max(kTileWidth, 8 * largest_window.columns * cell_width);
    Size pieces{std::min(ceil_div(whole.part.size.width, widest), whole.across.count), 1};
    while (cost_per_piece(pieces) > affordable) {
      const Size narrower{pieces.width + 1, pieces.height};
      const Size lower{pieces.width, pieces.height + 1};
      const bool can_narrow = 2 * whole.across.count / narrower.width >= largest_window.columns;
      const bool can_lower = rows().count / lower.height >= largest_window.rows;
      if (!can_narrow && !can_lower) break;
      const bool narrows = can_narrow && (!can_lower || total_cost(narrower) < total_cost(lower));
      pieces = narrows ? narrower : lower;
    }
    return pieces;
  }
};

/// A seam's number is the place that the tile below it has before the tiles are sorted.
/// Bands are as high as is affordable, so that the last is small and fills a thread's spare time.
void add_strip(const Sheet& sheet, int x, Size pieces, double affordable,
               std::vector<Tile>& tiles) {
  Tile tile = sheet.strip(x, pieces.width);
  int left = tile.rows;
  const double fitting = affordable / (tile.part.columns + kExtraColumns) - kExtraRows;
  const int highest = static_cast<int>(
      std::max<double>(std::min<double>(fitting, left), ceil_div(left, pieces.height)));
  for (int below = pieces.height - 1; below >= 0; --below) {
    tile.rows = below > 0 ? std::min(highest, left - below * sheet.largest_window.rows) : left;
    tile.seam_below = below > 0 ? static_cast<int>(tiles.size()) + 1 : kNoSeam;
    tiles.push_back(tile);
    tile.seam_above = tile.seam_below;
    tile.part.first_row += tile.rows;
    left -= tile.rows;
  }
}

/// The grids side by side that one extractor makes. More would make the ring too large.
int phases_for(const Descriptor& descriptor, int stride) {
  const int step = grid_step(descriptor).width;
  const bool can_share = std::holds_alternative<DalalTriggs>(descriptor) && step % stride == 0;
  return can_share && step / stride <= 8 ? step / stride : 1;
}

void add_tiles_of_level(const Model& model, const Pyramid& pyramid, int index, double affordable,
                        std::vector<Tile>& tiles) {
  const Level& level = pyramid.levels[index];
  const WindowSizes windows = window_sizes(model, level, pyramid);
  if (windows.largest.width == 0) return;
  const Size cell = grid_step(model.descriptor);
  const Size stride = pyramid.stride;
  const Size padding = pyramid.padding;
  const int phases = phases_for(model.descriptor, stride.width);
  for (int shift_y = 0; shift_y < cell.height; shift_y += std::gcd(cell.height, stride.height)) {
    for (int shift_x = 0; shift_x < cell.width / phases;
         shift_x += std::gcd(cell.width, stride.width)) {
      GridPart part =
          grid_through(level, padding, cell, shift_x - padding.width, shift_y - padding.height);
      part.phases = phases;
      const Starts across =
          starts_on(shift_x, cell.width, stride.width, part.size.width - windows.smallest.width);
      const Starts down = starts_on(shift_y, cell.height, stride.height,
                                    part.size.height - windows.smallest.height);
      if (across.count == 0 || down.count == 0) continue;
      const Sheet sheet{{index, across, down, part, 0},
                        grid_shape(model.descriptor, part.gridded()),
                        grid_shape(model.descriptor, windows.largest)};
      const Size pieces = sheet.pieces_for(affordable, cell.width);
      for (int x = 0; x < pieces.width; ++x) add_strip(sheet, x, pieces, affordable, tiles);
    }
  }
}

void cut_all(const Model& model, const Pyramid& pyramid, double affordable,
             std::vector<Tile>& tiles) {
  tiles.clear();
  for (std::size_t index = 0; index < pyramid.levels.size(); ++index)
    add_tiles_of_level(model, pyramid, static_cast<int>(index), affordable, tiles);
  std::sort(tiles.begin(), tiles.end(),
            [](const Tile& a, const Tile& b) { return cost_of(a) > cost_of(b); });
}

/// When the last thread would finish, each tile going to the one that is free first.
double finish_time(const std::vector<Tile>& tiles, int threads) {
  std::array<double, limits::kThreads> busy{};
  for (const Tile& tile : tiles)
    *std::min_element(busy.begin(), busy.begin() + threads) += cost_of(tile);
  return *std::max_element(busy.begin(), busy.end());
}

bool are_equal(Size a, Size b) { return a.width == b.width && a.height == b.height; }

bool has_same_windows(const Pyramid& a, const Pyramid& b) {
  // Unpacked, so that a new field must be considered here. Resampling moves no window.
  const auto& [levels, resampling, stride, padding, min_size, max_size] = a;
  const auto is_same_level = [](const Level& one, const Level& other) {
    const auto& [scale, size] = one;
    return scale == other.scale && are_equal(size, other.size);
  };
  return are_equal(stride, b.stride) && are_equal(padding, b.padding) && min_size == b.min_size &&
         max_size == b.max_size &&
         std::equal(levels.begin(), levels.end(), b.levels.begin(), b.levels.end(), is_same_level);
}

}  // namespace

GridPart grid_through(const Level& level, Size padding, Size step, int x, int y) {
  GridPart part;
  part.left = -padding.width;
  part.top = -padding.height;
  part.size = {level.size.width + 2 * padding.width, level.size.height + 2 * padding.height};
  part.shift_x = (x - part.left) % step.width;
  part.shift_y = (y - part.top) % step.height;
  part.first_column = (x - part.left) / step.width;
  part.first_row = (y - part.top) / step.height;
  return part;
}

const std::vector<Tile>& Tiler::cut(const PreparedModel& prepared, const Pyramid& pyramid,
                                    int threads) {
  if (model_.lock().get() == &prepared && threads_ == threads &&
      has_same_windows(pyramid_, pyramid))
    return tiles_;
  // A cut that runs out of memory must not be taken for the old one.
  model_.reset();
  cut_anew(prepared.model, pyramid, threads);
  pyramid_ = pyramid;
  threads_ = threads;
  model_ = prepared.weak_from_this();
  return tiles_;
}

void Tiler::cut_anew(const Model& model, const Pyramid& pyramid, int threads) {
  cut_all(model, pyramid, HUGE_VAL, tiles_);
  if (threads == 1 || tiles_.empty()) return;
  const double share = finish_time(tiles_, 1) / threads;
  const auto likely_time = [&](const std::vector<Tile>& tiles) {
    return finish_time(tiles, threads) + kOverrun * cost_of(tiles.front());
  };
  const double largest = cost_of(tiles_.front());
  double best = likely_time(tiles_);
  // Each cut repeats the rows that normalising needs, so finer is not always faster.
  for (const double shares : {2.0, 1.4, 1.12, 1.06, 1.0, 0.8, 0.55}) {
    if (best <= 1.08 * share) break;
    if (largest <= shares * share) continue;
    cut_all(model, pyramid, shares * share, finer_);
    if (const double time = likely_time(finer_); time < best) {
      best = time;
      tiles_.swap(finer_);
    }
  }
}

}  // namespace hogscan
