// What a scan covers, and how that is cut into tasks.
#pragma once

#include <vector>

#include "extractor.hpp"
#include "hogscan/detector.hpp"

namespace hogscan {

/// Everything but the levels. Throws Error for an option that is out of range.
void plan_options(const Model& model, const Options& options, ScanPlan& plan);
/// Also the levels for an image of this size.
void plan_scan(const Model& model, const Options& options, Size image, ScanPlan& plan);
/// Throws Error for a plan that is malformed or past the limits.
void validate(const ScanPlan& plan, const Model& model);

Level level_at(Size image, double scale);
int thread_count(int asked);

/// Whether the template looks for objects of the planned sizes at this level.
bool is_wanted(const Template& candidate, const Level& level, const ScanPlan& plan);

/// The padded level, with the grid shifted to have a vector at level pixel (x, y) and no columns.
GridPart grid_through(const Level& level, Size padding, Size step, int x, int y);

/// The windows that start in a rectangle of one grid of one level.
struct Tile {
  int level = 0;
  /// Its first column and row are those of the first window.
  GridPart part;
  /// Grid rows to make.
  int rows = 0;
  /// Windows across and down, and grid steps between them.
  Size windows;
  Size step;
};

/// Largest first, so that threads finish together.
void plan_tiles(const Model& model, const ScanPlan& plan, std::vector<Tile>& tiles);

}  // namespace hogscan
