#include "scan/scanner.hpp"

#include <mutex>

#include "hogscan/limits.hpp"
#include "runtime/check.hpp"
#include "scan/levels.hpp"
#include "scan/workload.hpp"

namespace hogscan {

namespace {

/// A lock that passes between cores takes longer than scoring a window does.
constexpr std::size_t kCandidatesPerLock = 256;

/// Gathers the candidates of all workers.
class Collector {
 public:
  Collector(const Job& job, double threshold)
      : found_(&job.memory.candidates), strongest_(job.options.strongest), threshold_(threshold) {
    found_->clear();
  }

  [[nodiscard]] double threshold() const { return threshold_; }

  /// Empties a worker's list.
  void take(std::vector<Candidate>& own) {
    const std::lock_guard<std::mutex> guard(lock_);
    for (const Candidate& candidate : own) {
      check(found_->size() < limits::kCandidates, "more than ", limits::kCandidates,
            " windows reach the threshold ", threshold_, "; raise it");
      found_->push_back(candidate);
      if (found_->size() / 2 == strongest_) keep_strongest();
    }
    own.clear();
  }

  void finish(Ranker& ranker) {
    keep_strongest();
    ranker.sort(*found_);
  }

 private:
  void keep_strongest() {
    if (strongest_ == 0 || found_->size() <= strongest_) return;
    const auto end = found_->begin() + static_cast<std::ptrdiff_t>(strongest_);
    std::nth_element(found_->begin(), end, found_->end(), kComesBefore);
    found_->erase(end, found_->end());
  }

  std::vector<Candidate>* found_;
  std::size_t strongest_;
  double threshold_;
  std::mutex lock_;
};

void start_ring(const Job& job, const Tile& tile, int rows, FeatureRing& ring) {
  const std::vector<Scorer>& scorers = job.prepared.scorers;
  const bool needs_bytes = std::any_of(scorers.begin(), scorers.end(), [&](const Scorer& scorer) {
    return scorer.needs_bytes(job.settings.early_rejection);
  });
  ring.start(rows, tile.part.phases * tile.part.columns, scorers[0].shape().channels, needs_bytes);
}

void start_seams(const Job& job, const std::vector<Tile>& tiles) {
  std::deque<Seam>& seams = job.memory.seams;
  for (const Tile& tile : tiles) {
    if (tile.seam_above == kNoSeam) continue;
    while (static_cast<int>(seams.size()) <= tile.seam_above) seams.emplace_back();
    Seam& seam = seams[tile.seam_above];
    start_ring(job, tile, std::max(2 * tile.reach, 1), seam.ring);
    seam.unfinished_tiles = 2;
  }
}

/// One worker's pass down one tile. Grid rows are made one at a time into a ring, and each new row
/// completes a row of windows for every template.
class TileScan {
 public:
  TileScan(Job& job, const Pyramid& pyramid, const Tile& tile, float image_prior, int worker,
           Collector& collector)
      : job_(&job),
        pyramid_(&pyramid),
        tile_(&tile),
        level_(pyramid.levels[tile.level]),
        cell_(grid_step(job.model.descriptor)),
        level_prior_(size_prior_at(job.settings, level_.scale * job.options.reduction) +
                     image_prior),
        worker_(worker),
        memory_(job.memory.workers[worker].get()),
        collector_(&collector) {}

  void run() {
    const std::vector<Scorer>& scorers = job_->prepared.scorers;
    memory_->uncollected.clear();  // A call that failed may have left some.
    memory_->uncollected.reserve(kCandidatesPerLock);
    FeatureRing& ring = memory_->ring;
    start_ring(*job_, *tile_, tile_->reach + 1, ring);
    Extractor& extractor =
        job_->start_extractor(worker_, level_, pyramid_->resampling, tile_->part);
    memory_->priors.resize(std::max(memory_->priors.size(), scorers.size() * tile_->part.phases));
    for (int t = 0; t < static_cast<int>(scorers.size()); ++t) {
      for (int phase = 0; phase < tile_->part.phases; ++phase) plan_priors(t, phase);
    }

    const int top = tile_->part.first_row;
    const int end = top + tile_->rows;
    for (int row = top; row < end; ++row) {
      job_->team.checkpoint(worker_);
      extractor.next_row(ring.floats(row));
      ring.finish_row(row, job_->kernels);
      if (row < top + tile_->reach) lend_row(tile_->seam_above, row);
      if (row >= end - tile_->reach) lend_row(tile_->seam_below, row);
      for (std::size_t t = 0; t < scorers.size(); ++t) {
        const int start = row + 1 - scorers[t].shape().rows;
        if (start >= top) score_row(ring, static_cast<int>(t), start);
      }
    }
    finish_seam(tile_->seam_above, top);
    finish_seam(tile_->seam_below, end);
    collector_->take(memory_->uncollected);
  }

 private:
  void lend_row(int seam, int row) {
    if (seam != kNoSeam) job_->memory.seams[seam].ring.copy_row(row, memory_->ring);
  }

  /// Scores the windows that start above the row `border` and hold it, if both tiles are done.
  void finish_seam(int index, int border) {
    if (index == kNoSeam) return;
    Seam& seam = job_->memory.seams[index];
    if (--seam.unfinished_tiles > 0) return;
    const std::vector<Scorer>& scorers = job_->prepared.scorers;
    for (int row = border - tile_->reach; row < border; ++row) {
      job_->team.checkpoint(worker_);
      for (std::size_t t = 0; t < scorers.size(); ++t) {
        if (row + scorers[t].shape().rows > border) score_row(seam.ring, static_cast<int>(t), row);
      }
    }
  }

  /// The window of a template whose top-left vector is at this place in the grid.
  [[nodiscard]] Window window_at(int template_index, int phase, int column, int row) const {
    const GridPart& part = tile_->part;
    return {level_.scale,
            part.left + part.shift_x + column * cell_.width + phase * cell_.width / part.phases,
            part.top + part.shift_y + row * cell_.height, template_index};
  }

  RowPriors& priors_of(int template_index, int phase) {
    return memory_->priors[template_index * tile_->part.phases + phase];
  }

  /// Lists those of the tile's windows in a row that stay inside the padded level. The tile's
  /// starts are those of the smallest template.
  void plan_priors(int template_index, int phase) {
    const Template& t = job_->model.templates[template_index];
    RowPriors& priors = priors_of(template_index, phase);
    priors.start(level_prior_, job_->settings.border_prior);
    if (window_count(t, level_, *pyramid_).width == 0) return;
    const int last_x = level_.size.width + pyramid_->padding.width - t.window.width;
    for (int i = 0; i < tile_->across.count; ++i) {
      const double x = window_at(0, phase, tile_->across.first + i * tile_->across.step, 0).x;
      if (x > last_x) return;
      priors.add(overhang_of(x + t.object.x0, x + t.object.x1, level_.size.width));
    }
  }

  void score_row(const FeatureRing& ring, int template_index, int row) {
    const Template& found = job_->model.templates[template_index];
    const double y = window_at(template_index, 0, 0, row).y;
    const bool fits = y + found.window.height <= level_.size.height + pyramid_->padding.height;
    if (!fits || !tile_->down.has(row)) return;
    const Overhang down = overhang_of(y + found.object.y0, y + found.object.y1, level_.size.height);
    const Scorer& scorer = job_->prepared.scorers[template_index];
    for (int phase = 0; phase < tile_->part.phases; ++phase) {
      RowPriors& priors = priors_of(template_index, phase);
      if (priors.count() == 0) return;
      const WindowRun run{row,
                          phase * tile_->part.columns,
                          tile_->across.step,
                          priors.count(),
                          priors.for_row(down),
                          collector_->threshold()};
      for (const Hit& hit : scorer.score(ring, run, job_->settings.early_rejection, memory_->scores,
                                         job_->kernels)) {
        const Window window =
            window_at(template_index, phase, tile_->across.first + hit.column, row);
        memory_->uncollected.push_back({object_box(found, window), hit.score, window,
                                        found.class_index, found.angle, hit.score});
        if (memory_->uncollected.size() == kCandidatesPerLock)
          collector_->take(memory_->uncollected);
      }
    }
  }

  Job* job_;
  const Pyramid* pyramid_;
  const Tile* tile_;
  Level level_;
  Size cell_;
  float level_prior_;
  int worker_;
  WorkerMemory* memory_;
  Collector* collector_;
};

/// The scan's padding, or as much more as the window needs.
int padding_for(const Job& job, const Window& window) {
  check_range("a window's scale", window.scale, 1e-6, 1e9);
  check_range("a window's template", window.template_index, 0,
              static_cast<double>(job.model.templates.size()) - 1);
  const Size level = level_at(job.pixels.size(), window.scale).size;
  const Size size = job.model.templates[window.template_index].window;
  const double x = window.x;
  const double y = window.y;
  const double outside =
      std::max({-x, -y, x + size.width - level.width, y + size.height - level.height});
  check(level.width > 0 && level.height > 0 && outside <= 2 * limits::kWindowSide, "the window (",
        size.width, "x", size.height, " at ", window.x, ", ", window.y,
        ") lies far outside the image (", level.width, "x", level.height, " at its scale)");
  return static_cast<int>(std::max<double>(job.settings.padding, outside));
}

}  // namespace

void scan_pyramid(Job& job, const Pyramid& pyramid, double threshold) {
  check_workload(pyramid, job.model);
  Collector collector(job, threshold);
  const std::vector<Tile>& tiles = job.memory.tiler.cut(job.prepared, pyramid, job.threads);
  if (tiles.empty() || job.pixels.size().width == 0 || job.pixels.size().height == 0) return;

  double largest_scale = 1;
  if (pyramid.resampling == Resampling::antialiased) {
    for (const Level& level : pyramid.levels) largest_scale = std::max(largest_scale, level.scale);
  }
  job.build_octaves(largest_scale);
  const float image_prior = job.is_grey ? static_cast<float>(job.settings.grey_prior) : 0;
  start_seams(job, tiles);
  job.team.run(
      static_cast<int>(tiles.size()),
      [&](int i, int worker) {
        TileScan(job, pyramid, tiles[i], image_prior, worker, collector).run();
      },
      job.times != nullptr ? &job.times->tiles : nullptr);
  collector.finish(job.memory.ranker);
}

void extract_windows(Job& job, const std::vector<Window>& windows, const std::vector<float*>& out) {
  check(out.size() == windows.size(), "each window needs one output");
  if (windows.empty()) return;
  double largest_scale = 1;
  for (const Window& window : windows) largest_scale = std::max(largest_scale, window.scale);
  job.build_octaves(largest_scale);
  job.team.run(static_cast<int>(windows.size()), [&](int i, int worker) {
    const Window& window = windows[i];
    const int padding = padding_for(job, window);
    const GridShape shape = job.prepared.scorers[window.template_index].shape();
    const Level level = level_at(job.pixels.size(), window.scale);
    GridPart part = grid_through(level, {padding, padding}, grid_step(job.model.descriptor),
                                 window.x, window.y);
    part.columns = shape.columns;
    Extractor& extractor = job.start_extractor(worker, level, Resampling::antialiased, part);
    float* next = out[i];
    for (int y = 0; y < shape.rows; ++y)
      next = job.memory.workers[worker]->extractors.next_packed_row(extractor, shape, next);
  });
}

}  // namespace hogscan
