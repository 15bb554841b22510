#include "scan/scanner.hpp"

#include <mutex>

#include "hogscan/limits.hpp"
#include "runtime/check.hpp"
#include "scan/levels.hpp"
#include "scan/workload.hpp"

namespace hogscan {

namespace {

/// Gathers the candidates of all workers.
class Collector {
 public:
  Collector(const Job& job, double threshold)
      : found_(&job.memory.candidates), strongest_(job.options.strongest), threshold_(threshold) {
    found_->clear();
  }

  [[nodiscard]] double threshold() const { return threshold_; }

  void add(const Candidate& candidate) {
    const std::lock_guard<std::mutex> guard(lock_);
    check(found_->size() < limits::kCandidates, "more than ", limits::kCandidates,
          " windows reach the threshold ", threshold_, "; raise it");
    found_->push_back(candidate);
    if (found_->size() / 2 == strongest_) keep_strongest();
  }

  void finish() {
    keep_strongest();
    std::sort(found_->begin(), found_->end(), comes_before);
  }

 private:
  void keep_strongest() {
    if (strongest_ == 0 || found_->size() <= strongest_) return;
    const auto end = found_->begin() + static_cast<std::ptrdiff_t>(strongest_);
    std::nth_element(found_->begin(), end, found_->end(), comes_before);
    found_->erase(end, found_->end());
  }

  std::vector<Candidate>* found_;
  std::size_t strongest_;
  double threshold_;
  std::mutex lock_;
};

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
        level_prior_(size_prior_at(job.settings, level_.scale) + image_prior),
        worker_(worker),
        memory_(job.memory.workers[worker].get()),
        collector_(&collector) {}

  void run() {
    const std::vector<Scorer>& scorers = job_->prepared.scorers;
    int tallest = 0;
    bool needs_bytes = false;
    for (const Scorer& scorer : scorers) {
      tallest = std::max(tallest, scorer.shape().rows);
      needs_bytes |= job_->settings.early_rejection && scorer.can_reject();
    }
    FeatureRing& ring = memory_->ring;
    ring.start(tallest, tile_->part.columns, scorers[0].shape().channels, needs_bytes);
    Extractor& extractor =
        job_->start_extractor(worker_, level_, pyramid_->resampling, tile_->part);

    const int top = tile_->down.first;
    for (int row = top; row < top + tile_->rows; ++row) {
      job_->team.checkpoint(worker_);
      extractor.next_row(ring.floats(row));
      ring.finish_row(row, job_->kernels);
      for (std::size_t t = 0; t < scorers.size(); ++t)
        score_row(static_cast<int>(t), row + 1 - scorers[t].shape().rows);
    }
  }

 private:
  /// The window of a template whose top-left vector is at this place in the grid.
  [[nodiscard]] Window window_at(int template_index, int column, int row) const {
    const GridPart& part = tile_->part;
    return {level_.scale, part.left + part.shift_x + column * cell_.width,
            part.top + part.shift_y + row * cell_.height, template_index};
  }

  /// How many of the tile's windows in this row stay inside the padded level. The tile's starts
  /// are those of the smallest template.
  [[nodiscard]] int windows_in_row(int template_index, int row) const {
    const Template& searched = job_->model.templates[template_index];
    if (!tile_->down.has(row) || window_count(searched, level_, *pyramid_).width == 0) return 0;
    const Window first = window_at(template_index, tile_->across.first, row);
    const Size padding = pyramid_->padding;
    const int room_right = level_.size.width + padding.width - first.x - searched.window.width;
    const int room_below = level_.size.height + padding.height - first.y - searched.window.height;
    if (room_right < 0 || room_below < 0) return 0;
    return std::min(room_right / (tile_->across.step * cell_.width) + 1, tile_->across.count);
  }

  /// Whether the border prior of the tile's i-th window in a row depends on the row alone.
  [[nodiscard]] bool is_between_sides(int template_index, int i) const {
    const Box& object = job_->model.templates[template_index].object;
    const double x = window_at(template_index, tile_->across.first + i * tile_->across.step, 0).x;
    return job_->settings.border_prior == 0 ||
           (x + object.x0 >= 0 && x + object.x1 <= level_.size.width);
  }

  /// In up to three runs: the windows at each side border, and those between, which share a prior.
  void score_row(int template_index, int row) {
    const int count = windows_in_row(template_index, row);
    int first = 0;
    int end = count;
    while (first < end && !is_between_sides(template_index, first)) ++first;
    while (first < end && !is_between_sides(template_index, end - 1)) --end;
    score_run(template_index, row, 0, first, true);
    score_run(template_index, row, first, end, false);
    score_run(template_index, row, end, count, true);
  }

  /// Scores the tile's windows [first, end) of a row with their highest prior, then corrects that.
  void score_run(int template_index, int row, int first, int end, bool priors_differ) {
    if (first == end) return;
    const Template& found = job_->model.templates[template_index];
    const int step = tile_->across.step;
    const auto window_in = [&](int column) {
      return window_at(template_index, tile_->across.first + column, row);
    };
    const auto prior_in = [&](int column) {
      return level_prior_ + border_prior_at(job_->settings, found, window_in(column), level_.size);
    };
    WindowRun run{row,         first * step,           step,
                  end - first, prior_in(first * step), collector_->threshold()};
    for (int i = first + 1; priors_differ && i < end; ++i)
      run.prior = std::max(run.prior, prior_in(i * step));
    const Scorer& scorer = job_->prepared.scorers[template_index];
    for (const Hit& hit : scorer.score(memory_->ring, run, job_->settings.early_rejection,
                                       memory_->scores, job_->kernels)) {
      const float score = hit.score + (priors_differ ? prior_in(hit.column) : run.prior);
      if (score < run.threshold) continue;
      const Window window = window_in(hit.column);
      collector_->add(
          {object_box(found, window), score, window, found.class_index, found.angle, score});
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
  const std::vector<Tile>& tiles = job.memory.tiler.cut(job.model, pyramid, job.threads);
  if (tiles.empty() || job.pixels.size().width == 0 || job.pixels.size().height == 0) return;

  double largest_scale = 1;
  if (pyramid.resampling == Resampling::antialiased) {
    for (const Level& level : pyramid.levels) largest_scale = std::max(largest_scale, level.scale);
  }
  job.build_octaves(largest_scale);
  const float image_prior = job.is_grey ? static_cast<float>(job.settings.grey_prior) : 0;
  job.team.run(
      static_cast<int>(tiles.size()),
      [&](int i, int worker) {
        TileScan(job, pyramid, tiles[i], image_prior, worker, collector).run();
      },
      job.times != nullptr ? &job.times->tiles : nullptr);
  collector.finish();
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
