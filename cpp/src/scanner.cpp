#include "scanner.hpp"

#include <cmath>
#include <mutex>
#include <tuple>

#include "check.hpp"
#include "hogscan/limits.hpp"
#include "plan.hpp"
#include "threads.hpp"

namespace hogscan {

namespace {

/// The calling thread's octaves, for the length of one call.
class OctaveLease {
 public:
  OctaveLease() {
    thread_local Octaves octaves;
    octaves_ = &octaves;
  }
  ~OctaveLease() { octaves_->trim(); }
  OctaveLease(const OctaveLease&) = delete;
  OctaveLease& operator=(const OctaveLease&) = delete;
  OctaveLease(OctaveLease&&) = delete;
  OctaveLease& operator=(OctaveLease&&) = delete;

  Octaves& operator*() const { return *octaves_; }

 private:
  Octaves* octaves_;
};

/// What all the tasks of one call share.
struct Job {
  const Model* model;
  const ScanPlan* plan;
  const Octaves* octaves;
  const Kernels* kernels;
  bool exact;
};

Extractor& extractor_for(const Job& job, const Level& level, const GridPart& part) {
  thread_local LevelRows rows;
  rows.start(*job.octaves, level, job.plan->resampling, *job.kernels);
  return start_extractor(job.model->descriptor, {&rows, &rows, job.exact}, part, *job.kernels);
}

Box object_box(const Template& found, const Window& window) {
  const auto edge = [&](int origin, double offset) {
    return static_cast<float>((origin + offset) * window.scale);
  };
  const Box& box = found.object;
  return {edge(window.x, box.x0), edge(window.y, box.y0), edge(window.x, box.x1),
          edge(window.y, box.y1)};
}

/// Calls `report(candidate)` for each window of the tile that reaches the threshold.
template <class Report>
void scan_tile(const Job& job, const std::vector<Scorer>& scorers, const Tile& tile,
               Report report) {
  const Level& level = job.plan->levels[tile.level];
  const GridPart& part = tile.part;
  const Size cell = grid_step(job.model->descriptor);
  const int left = part.left + part.shift_x + part.first_column * cell.width;
  const int top = part.top + part.shift_y + part.first_row * cell.height;
  const auto prior = static_cast<float>(job.model->settings.size_prior *
                                        std::log2(std::clamp(level.scale, 0.25, 4.0)));
  int tallest = 0;
  for (const Scorer& scorer : scorers) tallest = std::max(tallest, scorer.shape().rows);
  thread_local FeatureRing thread_ring;
  FeatureRing& ring = thread_ring;
  ring.start(tallest, part.columns, scorers[0].shape().channels, !job.exact);
  Extractor& extractor = extractor_for(job, level, part);

  for (int newest = 0; newest < tile.rows; ++newest) {
    extractor.next_row(ring.floats(newest));
    ring.finish_row(newest, *job.kernels);
    for (std::size_t t = 0; t < scorers.size(); ++t) {
      const Template& shape = job.model->templates[t];
      const int row = newest + 1 - scorers[t].shape().rows;
      const int y = top + row * cell.height;
      const int room = part.left + part.size.width - shape.window.width - left;
      if (row < 0 || row % tile.step.height != 0 || row / tile.step.height >= tile.windows.height ||
          room < 0 || y + shape.window.height > part.top + part.size.height ||
          !is_wanted(shape, level, *job.plan)) {
        continue;
      }
      const int count = std::min(room / (tile.step.width * cell.width) + 1, tile.windows.width);
      for (const Hit& hit : scorers[t].score(ring, {row, 0, tile.step.width, count, prior},
                                             job.plan->threshold, job.exact, *job.kernels)) {
        const Window window{level.scale, left + hit.column * cell.width, y, static_cast<int>(t)};
        report(Candidate{window, hit.score, object_box(shape, window)});
      }
    }
  }
}

bool comes_before(const Candidate& a, const Candidate& b) {
  const auto key = [](const Candidate& c) {
    return std::make_tuple(-c.score, c.window.scale, c.window.y, c.window.x,
                           c.window.template_index);
  };
  return key(a) < key(b);
}

void keep_strongest(std::vector<Candidate>& found, std::size_t count) {
  if (count == 0 || found.size() <= count) return;
  std::nth_element(found.begin(), found.begin() + static_cast<std::ptrdiff_t>(count), found.end(),
                   comes_before);
  found.resize(count);
}

}  // namespace

Scanner::Scanner(Model model) : model_(std::move(model)) {
  validate(model_);
  for (const Template& source : model_.templates) {
    scorers_.emplace_back(source, grid_shape(model_.descriptor, source.window));
    has_shortcuts_ |= scorers_.back().can_reject();
  }
}

void Scanner::scan(const Pixels& image, const ScanPlan& plan, const Kernels& kernels,
                   std::vector<Candidate>& found, TaskTimes* times) const {
  found.clear();
  validate(plan, model_);
  thread_local std::vector<Tile> thread_tiles;
  std::vector<Tile>& tiles = thread_tiles;
  plan_tiles(model_, plan, tiles);
  if (tiles.empty() || image.size().width == 0 || image.size().height == 0) return;

  int last_octave = 0;
  if (plan.resampling == Resampling::antialiased) {
    for (const Level& level : plan.levels)
      last_octave = std::max(last_octave, Octaves::for_scale(level.scale));
  }
  // Tasks are timed on one thread, so that their times also hold for cores that are not there.
  const int threads = times != nullptr ? 1 : thread_count(plan.threads);
  const OctaveLease octaves;
  (*octaves).build(image, model_.settings.grey, last_octave, threads, kernels,
                   times != nullptr ? &times->octaves : nullptr);
  const Job job{&model_, &plan, &*octaves, &kernels, plan.exact || !has_shortcuts_};
  std::mutex lock;
  const auto report = [&](const Candidate& candidate) {
    const std::lock_guard<std::mutex> guard(lock);
    check(found.size() < limits::kCandidates, "more than ", limits::kCandidates,
          " windows reach the threshold ", plan.threshold, "; raise it");
    found.push_back(candidate);
    if (found.size() / 2 == plan.strongest) keep_strongest(found, plan.strongest);
  };
  parallel_for(
      static_cast<int>(tiles.size()), threads,
      [&](int i) { scan_tile(job, scorers_, tiles[i], report); },
      times != nullptr ? &times->tiles : nullptr);
  keep_strongest(found, plan.strongest);
  std::sort(found.begin(), found.end(), comes_before);
}

void Scanner::features(const Pixels& image, const ScanPlan& plan, const Kernels& kernels,
                       const std::vector<Window>& windows, const std::vector<float*>& out) const {
  check(out.size() == windows.size(), "each window needs one output");
  if (windows.empty()) return;
  int last_octave = 0;
  for (const Window& window : windows) {
    check_range("a window's scale", window.scale, 1e-6, 1e9);
    check_range("a window's template", window.template_index, 0,
                static_cast<double>(scorers_.size()) - 1);
    const Size level = level_at(image.size(), window.scale).size;
    const Size size = model_.templates[window.template_index].window;
    check(level.width > 0 && level.height > 0 && window.x >= -plan.padding.width &&
              window.y >= -plan.padding.height &&
              window.x <= level.width + plan.padding.width - size.width &&
              window.y <= level.height + plan.padding.height - size.height,
          "the window (", size.width, "x", size.height, " at ", window.x, ", ", window.y,
          ") does not lie in the image (", level.width, "x", level.height, " at its scale)");
    last_octave = std::max(last_octave, Octaves::for_scale(window.scale));
  }
  const int threads = thread_count(plan.threads);
  const OctaveLease octaves;
  (*octaves).build(image, model_.settings.grey, last_octave, threads, kernels, nullptr);
  const Job job{&model_, &plan, &*octaves, &kernels, plan.exact || !has_shortcuts_};
  parallel_for(static_cast<int>(windows.size()), threads, [&](int i) {
    const Window& window = windows[i];
    const GridShape shape = scorers_[window.template_index].shape();
    const Level level = level_at(image.size(), window.scale);
    GridPart part =
        grid_through(level, plan.padding, grid_step(model_.descriptor), window.x, window.y);
    part.columns = shape.columns;
    extract_packed(extractor_for(job, level, part), shape, out[i]);
  });
}

}  // namespace hogscan
