#include "scan/job.hpp"

#include <cmath>

#include "hogscan/limits.hpp"
#include "hogscan/runtime.hpp"
#include "runtime/check.hpp"
#include "runtime/dispatch.hpp"

namespace hogscan {

namespace {

Box searched_part(const ImageView& image, const Options& options) {
  const auto width = static_cast<float>(std::max(image.width, 0));
  const auto height = static_cast<float>(std::max(image.height, 0));
  if (!options.region) return {0, 0, width, height};
  const Box& region = *options.region;
  check(std::isfinite(region.x0 + region.y0 + region.x1 + region.y1) && region.x1 > region.x0 &&
            region.y1 > region.y0,
        "region must be finite x0, y0, x1, y1 with x0 < x1 and y0 < y1, not ", region.x0, ", ",
        region.y0, ", ", region.x1, ", ", region.y1);
  return {std::clamp(std::floor(region.x0), 0.0F, width),
          std::clamp(std::floor(region.y0), 0.0F, height),
          std::clamp(std::ceil(region.x1), 0.0F, width),
          std::clamp(std::ceil(region.y1), 0.0F, height)};
}

int thread_count(const Options& options) {
  if (!options.threads) return default_threads();
  check(*options.threads > 0, "threads must be 1 or more, not ", *options.threads);
  return std::min(*options.threads, limits::kThreads);
}

}  // namespace

Settings checked_settings(const Model& model, const Options& options) {
  if (options.max_size) check_range("max_size", *options.max_size, 1, 1e9);
  check_range("reduction", options.reduction, 1, 64);
  check(options.reduction == 1 || !options.region, "give a region or a reduction, not both");
  Settings settings = overruled(model.settings, options);
  validate(settings);
  settings.min_size /= options.reduction;
  settings.max_size /= options.reduction;
  return settings;
}

Job::Job(const PreparedModel& detector, const ImageView& image, const Options& asked,
         Workspace& workspace, TaskTimes* timed)
    : prepared(detector),
      model(detector.model),
      options(asked),
      settings(checked_settings(model, options)),
      kernels(active_kernels()),
      region(searched_part(image, options)),
      pixels(Pixels(image, options.bgr, kernels).part(region)),
      threads(thread_count(options)),
      times(timed),
      team(times != nullptr ? 1 : threads, options.should_stop),
      lease(workspace, team.size()),
      memory(lease.memory()) {}

void Job::build_octaves(double largest_scale) {
  // A patch shows more than a window does, in fewer pixels.
  if (model.verifier) largest_scale *= 8;
  memory.octaves.build(pixels, settings.grey, Octaves::for_scale(largest_scale), team, kernels,
                       times != nullptr ? &times->octaves : nullptr);
  is_grey = (settings.grey_prior != 0 || settings.grey_odds != 0) && memory.octaves.is_grey();
}

Extractor& Job::start_extractor(int worker, const Level& level, Resampling resampling,
                                const GridPart& part) const {
  WorkerMemory& own = *memory.workers[worker];
  own.level_rows.start(memory.octaves, level, resampling, kernels);
  const PixelSupply supply{&own.level_rows, &own.level_rows, settings.integer_gradients};
  return own.extractors.start(model.descriptor, supply, part, kernels);
}

}  // namespace hogscan
