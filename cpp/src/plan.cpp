#include "plan.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "check.hpp"
#include "hogscan/limits.hpp"
#include "hogscan/runtime.hpp"

namespace hogscan {

namespace {

/// Wider tiles would push the ring of feature rows out of the second cache.
constexpr int kTileWidth = 1400;
/// Sizes that differ by rounding alone are equal.
constexpr double kSizeSlack = 1e-6;

int ceil_div(int a, int b) { return (a + b - 1) / b; }

Settings settings_with(const Model& model, const Options& options) {
  Settings settings = model.settings;
  settings.threshold = options.threshold.value_or(settings.threshold);
  settings.scale_step = options.scale_step.value_or(settings.scale_step);
  settings.stride = options.stride.value_or(settings.stride);
  settings.padding = options.padding.value_or(settings.padding);
  settings.overlap = options.overlap.value_or(settings.overlap);
  // A size that the caller gives overrules the model's other one.
  if (options.min_size) {
    settings.min_size = *options.min_size;
    if (settings.max_size < settings.min_size) settings.max_size = 0;
  }
  if (options.max_size) {
    check_range("max_size", *options.max_size, 1, 1e9);
    settings.max_size = *options.max_size;
    if (!options.min_size) settings.min_size = std::min(settings.min_size, settings.max_size);
  }
  validate(settings);
  return settings;
}

bool fits(const Template& candidate, Size level, Size padding) {
  const Box& object = candidate.object;
  // Padding is for objects at the border, so at least half of an object must be real.
  return level.width + 2 * padding.width >= candidate.window.width &&
         level.height + 2 * padding.height >= candidate.window.height && level.width > 0 &&
         level.height > 0 && 2.0 * level.width >= object.x1 - object.x0 &&
         2.0 * level.height >= object.y1 - object.y0;
}

/// The windows along one axis of one shifted grid.
struct Axis {
  int first;
  int step;
  int count;
};

Axis axis_of(int shift, int cell, int stride, int extent, int window) {
  const int step = stride / std::gcd(stride, cell);
  int first = 0;
  while ((shift + first * cell) % stride != 0 && first * cell <= extent) ++first;
  const int room = extent - window - shift - first * cell;
  return {first, step, room < 0 ? 0 : room / (step * cell) + 1};
}

/// Roughly, in multiply-adds. Only unusual block geometries come near the cost of scoring.
double operations_per_pixel(const Descriptor& descriptor) {
  const auto* d = std::get_if<DalalTriggs>(&descriptor);
  if (d == nullptr) return 0;
  const int cell_rows = d->block.height / d->cell.height;
  const double down = ceil_div(d->block.height, d->block_stride.height) * cell_rows;
  const double across = (2.0 * d->cell.width + 16) * grid_shape(descriptor, d->block).channels /
                        (d->block_stride.width * d->block_stride.height);
  return down * d->bins + across;
}

double scoring_operations(const Model& model, const Level& level, const ScanPlan& plan) {
  // Starting a row or a window takes about as long as this many multiply-adds.
  constexpr double kPerRow = 32;
  constexpr double kPerWindow = 512;
  double operations = 0;
  for (const Template& t : model.templates) {
    if (!is_wanted(t, level, plan)) continue;
    const int across =
        (level.size.width + 2 * plan.padding.width - t.window.width) / plan.stride.width;
    const int down =
        (level.size.height + 2 * plan.padding.height - t.window.height) / plan.stride.height;
    const int rows = grid_shape(model.descriptor, t.window).rows;
    operations += (across + 1.0) * (down + 1.0) *
                  (static_cast<double>(t.weights.size()) + kPerRow * rows + kPerWindow);
  }
  return operations;
}

/// In cells, with the border that normalising them needs.
double cost_of(const Tile& tile) { return (tile.rows + 3.0) * (tile.part.columns + 3.0); }

/// Calls `visit(tile, template grid)` with one whole tile for each shifted grid of each level.
template <class Visit>
void for_each_grid(const Model& model, const ScanPlan& plan, Visit visit) {
  const Size cell = grid_step(model.descriptor);
  for (std::size_t index = 0; index < plan.levels.size(); ++index) {
    const Level& level = plan.levels[index];
    Size smallest{limits::kWindowSide, limits::kWindowSide};
    Size largest;
    for (const Template& t : model.templates) {
      if (!is_wanted(t, level, plan)) continue;
      smallest = {std::min(smallest.width, t.window.width),
                  std::min(smallest.height, t.window.height)};
      largest = {std::max(largest.width, t.window.width),
                 std::max(largest.height, t.window.height)};
    }
    if (largest.width == 0) continue;
    for (int y = 0; y < cell.height; y += std::gcd(cell.height, plan.stride.height)) {
      for (int x = 0; x < cell.width; x += std::gcd(cell.width, plan.stride.width)) {
        GridPart part = grid_through(level, plan.padding, cell, x - plan.padding.width,
                                     y - plan.padding.height);
        const Axis across =
            axis_of(x, cell.width, plan.stride.width, part.size.width, smallest.width);
        const Axis down =
            axis_of(y, cell.height, plan.stride.height, part.size.height, smallest.height);
        if (across.count == 0 || down.count == 0) continue;
        part.first_column = across.first;
        part.first_row = down.first;
        visit(Tile{static_cast<int>(index),
                   part,
                   0,
                   {across.count, down.count},
                   {across.step, down.step}},
              grid_shape(model.descriptor, largest));
      }
    }
  }
}

/// Piece (x, y) of `pieces`, with the grid that its windows cover.
Tile piece_of(Tile tile, int x, int y, Size pieces, GridShape window,
              const Descriptor& descriptor) {
  const auto cut = [](int& first, int& count, int step, std::int64_t piece, int all) {
    const auto start = static_cast<int>(piece * count / all);
    count = static_cast<int>((piece + 1) * count / all) - start;
    first += start * step;
  };
  GridPart& part = tile.part;
  cut(part.first_column, tile.windows.width, tile.step.width, x, pieces.width);
  cut(part.first_row, tile.windows.height, tile.step.height, y, pieces.height);
  const GridShape grid = grid_shape(descriptor, part.gridded());
  part.columns = std::min((tile.windows.width - 1) * tile.step.width + window.columns,
                          grid.columns - part.first_column);
  tile.rows = std::min((tile.windows.height - 1) * tile.step.height + window.rows,
                       grid.rows - part.first_row);
  return tile;
}

}  // namespace

int thread_count(int asked) {
  return asked == 0 ? default_threads() : std::min(asked, limits::kThreads);
}

Level level_at(Size image, double scale) {
  const auto side = [=](int pixels) {
    return static_cast<int>(std::min(pixels / scale + 0.5, 1e9));
  };
  return {scale, {side(image.width), side(image.height)}};
}

bool is_wanted(const Template& candidate, const Level& level, const ScanPlan& plan) {
  const double size = candidate.size * level.scale;
  return size >= plan.min_size * (1 - kSizeSlack) &&
         (plan.max_size == 0 || size <= plan.max_size * (1 + kSizeSlack)) &&
         fits(candidate, level.size, plan.padding);
}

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

void plan_options(const Model& model, const Options& options, ScanPlan& plan) {
  const Settings settings = settings_with(model, options);
  if (options.threads)
    check(*options.threads > 0, "threads must be 1 or more, not ", *options.threads);
  plan.levels.clear();
  plan.resampling = Resampling::antialiased;
  plan.stride = {settings.stride, settings.stride};
  plan.padding = {settings.padding, settings.padding};
  plan.threshold = settings.threshold;
  plan.min_size = settings.min_size;
  plan.max_size = settings.max_size;
  plan.exact = options.exact;
  plan.strongest = options.strongest;
  plan.bgr = options.bgr;
  plan.threads = options.threads.value_or(0);
}

void plan_scan(const Model& model, const Options& options, Size image, ScanPlan& plan) {
  plan_options(model, options, plan);
  const double step = options.scale_step.value_or(model.settings.scale_step);
  const auto& templates = model.templates;
  const auto tallest =
      std::max_element(templates.begin(), templates.end(),
                       [](const auto& a, const auto& b) { return a.size < b.size; });
  // Templates within one step of the tallest stand in for the scales between two levels.
  double first_size = tallest->size;
  for (const Template& t : templates) {
    if (t.size * step > tallest->size) first_size = std::min(first_size, double{t.size});
  }
  for (double scale = plan.min_size / first_size;; scale *= step) {
    const Level level = level_at(image, scale);
    const auto may_yet_match = [&](const Template& t) {
      return fits(t, level.size, plan.padding) &&
             (plan.max_size == 0 || t.size * scale <= plan.max_size * (1 + kSizeSlack));
    };
    if (std::none_of(templates.begin(), templates.end(), may_yet_match)) break;
    check(plan.levels.size() < limits::kLevels, "scale_step ", step, " gives more than ",
          limits::kLevels, " pyramid levels; raise it");
    plan.levels.push_back(level);
  }
}

void validate(const ScanPlan& plan, const Model& model) {
  check_range("the number of levels", static_cast<double>(plan.levels.size()), 0, limits::kLevels);
  check_range("threshold", plan.threshold, -1e30, 1e30);
  check_range("threads", plan.threads, 0, 1e10);
  for (const int stride : {plan.stride.width, plan.stride.height}) {
    check_range("stride", stride, 1, limits::kWindowSide);
  }
  for (const int padding : {plan.padding.width, plan.padding.height}) {
    check_range("padding", padding, 0, limits::kWindowSide);
  }
  const Size cell = grid_step(model.descriptor);
  const int grids = cell.width / std::gcd(cell.width, plan.stride.width) *
                    (cell.height / std::gcd(cell.height, plan.stride.height));
  double scanned = 0;
  for (const auto& [scale, size] : plan.levels) {
    check(static_cast<double>(size.width) * size.height <= limits::kPixels &&
              std::max(size.width, size.height) <= 10 * limits::kImageSide,
          "the image would be enlarged to ", size.width, "x", size.height, ", past the limit of ",
          limits::kPixels / 1e6, " megapixels; raise min_size or give a region");
    check(size.width > 0 && size.height > 0, "a pyramid level is empty");
    check_range("a level's scale", scale, 1e-6, 1e9);
    scanned +=
        (size.width + 2.0 * plan.padding.width) * (size.height + 2.0 * plan.padding.height) * grids;
  }
  check(scanned <= limits::kScannedPixels, "this scan would cover ", std::round(scanned / 1e9),
        " gigapixels, past the limit of ", limits::kScannedPixels / 1e9,
        "; raise min_size, scale_step or stride, or lower padding");
  double operations = scanned * operations_per_pixel(model.descriptor);
  for (const Level& level : plan.levels) operations += scoring_operations(model, level, plan);
  check(operations <= limits::kOperations, "this scan would take ", std::ceil(operations / 1e12),
        " trillion operations, past the limit of ", limits::kOperations / 1e12,
        "; raise min_size, scale_step or stride, or give a region");
}

namespace {

/// Cuts each grid until its pieces cost no more than `affordable`, or hold half a window of starts.
void cut_tiles(const Model& model, const ScanPlan& plan, double affordable,
               std::vector<Tile>& tiles) {
  const Descriptor& descriptor = model.descriptor;
  tiles.clear();
  for_each_grid(model, plan, [&](const Tile& whole, GridShape window) {
    const int width = std::max(kTileWidth, 8 * window.columns * grid_step(descriptor).width);
    Size pieces{std::min(ceil_div(whole.part.size.width, width), whole.windows.width), 1};
    const auto cost_with = [&](Size cut) {
      return cost_of(piece_of(whole, cut.width - 1, cut.height - 1, cut, window, descriptor));
    };
    while (cost_with(pieces) > affordable) {
      const Size narrower{pieces.width + 1, pieces.height};
      const Size lower{pieces.width, pieces.height + 1};
      const bool can_narrow = 2 * whole.windows.width / narrower.width >= window.columns;
      const bool can_lower = 2 * whole.windows.height / lower.height >= window.rows;
      if (!can_narrow && !can_lower) break;
      const bool narrowing_wastes_less = cost_with(narrower) * narrower.width * narrower.height <
                                         cost_with(lower) * lower.width * lower.height;
      pieces = can_narrow && (!can_lower || narrowing_wastes_less) ? narrower : lower;
    }
    for (int y = 0; y < pieces.height; ++y) {
      for (int x = 0; x < pieces.width; ++x)
        tiles.push_back(piece_of(whole, x, y, pieces, window, descriptor));
    }
  });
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

}  // namespace

void plan_tiles(const Model& model, const ScanPlan& plan, std::vector<Tile>& tiles) {
  cut_tiles(model, plan, HUGE_VAL, tiles);
  const int threads = thread_count(plan.threads);
  const double share = finish_time(tiles, 1) / threads;
  // Neighbouring tiles both compute the features under one window, so finer is not always faster.
  thread_local std::vector<Tile> finer;
  for (const double shares : {2.0, 1.6, 1.3, 1.0, 0.7}) {
    const double best = finish_time(tiles, threads);
    if (best <= 1.05 * share) break;
    cut_tiles(model, plan, shares * share, finer);
    if (finish_time(finer, threads) < best) tiles.swap(finer);
  }
}

}  // namespace hogscan
