// Cutting a pyramid's windows into tiles, the tasks that threads share.
//
// A window must start on a vector of the descriptor's grid. Where the stride is not a multiple of
// the grid's step, a level therefore has several grids, each shifted by a few pixels.
#pragma once

#include <memory>
#include <vector>

#include "features/extractor.hpp"
#include "hogscan/model.hpp"
#include "hogscan/scan.hpp"
#include "scan/prepared_model.hpp"

namespace hogscan {

/// Where windows start along one axis of a grid: at `first`, `first + step`, ..., in grid vectors.
struct Starts {
  int first = 0;
  int step = 1;
  int count = 0;

  [[nodiscard]] int last() const { return first + (count - 1) * step; }
  [[nodiscard]] bool has(int index) const {
    return index >= first && index <= last() && (index - first) % step == 0;
  }
};

constexpr int kNoSeam = -1;

/// A band of rows from a strip of one grid of one level, and the windows that lie within it. Those
/// that pass from one band into the next belong to the seam between the two.
struct Tile {
  int level = 0;
  /// Of the whole strip.
  Starts across;
  Starts down;
  /// The band, and its number of rows.
  GridPart part;
  int rows = 0;
  /// The rows that a seam's windows reach into a band. No band with a seam has fewer.
  int reach = 0;
  int seam_above = kNoSeam;
  int seam_below = kNoSeam;
};

/// The padded level, with the grid shifted to have a vector at level pixel (x, y) and no columns.
GridPart grid_through(const Level& level, Size padding, Size step, int x, int y);

/// Keeps its last cut, which serves all the frames of a video.
class Tiler {
 public:
  /// Largest first, and fine enough that this many threads finish together.
  const std::vector<Tile>& cut(const PreparedModel& prepared, const Pyramid& pyramid, int threads);

 private:
  void cut_anew(const Model& model, const Pyramid& pyramid, int threads);

  std::vector<Tile> tiles_;
  std::vector<Tile> finer_;
  /// What `tiles_` was cut for. The weak pointer cannot match a later model at the same address.
  std::weak_ptr<const PreparedModel> model_;
  Pyramid pyramid_;
  int threads_ = 0;
};

}  // namespace hogscan
