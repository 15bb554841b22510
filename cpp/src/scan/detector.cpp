// The public calls. Each makes a Job and takes it through the stages.
#include "hogscan/detector.hpp"

#include <cmath>

#include "model/file.hpp"
#include "runtime/check.hpp"
#include "scan/levels.hpp"
#include "scan/priors.hpp"
#include "scan/scanner.hpp"
#include "scan/verifying.hpp"
#include "scan/workload.hpp"

namespace hogscan {

namespace {

/// Leaves them in the job's memory, with boxes relative to its region.
std::vector<Candidate>& find_candidates(Job& job, double threshold) {
  plan_pyramid(job.model, job.settings, job.pixels.size(), job.memory.pyramid);
  scan_pyramid(job, job.memory.pyramid, threshold);
  std::vector<Candidate>& found = job.memory.candidates;
  // Wide padding holds whole windows, and their boxes would be clipped to nothing.
  const auto is_lost = [&](const Candidate& c) { return is_outside(c.box, job.pixels.size()); };
  found.erase(std::remove_if(found.begin(), found.end(), is_lost), found.end());
  return found;
}

double own_threshold(const Model& model, std::size_t class_index) {
  return model.thresholds.empty() ? model.settings.threshold : model.thresholds[class_index];
}

/// For each class, the lowest score to report. It is infinite for one that is not asked for.
const std::vector<double>& thresholds_of(Job& job) {
  const std::vector<std::string>& labels = job.model.labels;
  std::vector<double>& own = job.memory.thresholds;
  own.resize(labels.size());
  for (std::size_t i = 0; i < own.size(); ++i)
    own[i] = job.options.threshold.value_or(own_threshold(job.model, i));
  if (!job.options.only) return own;
  const std::vector<std::string>& only = *job.options.only;
  const auto is_in = [](const std::vector<std::string>& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  for (const std::string& name : only) {
    if (is_in(labels, name)) continue;
    std::string known;
    for (const std::string& label : labels) known += (known.empty() ? "" : ", ") + label;
    fail("only: the model has no class '", name, "'; its classes are ", known);
  }
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (!is_in(only, labels[i])) own[i] = HUGE_VAL;
  }
  return own;
}

/// Of any class, also of those not asked for: they still keep others from taking their objects.
double lowest_threshold(const Job& job) {
  const std::vector<float>& own = job.model.thresholds;
  if (job.options.threshold || own.empty()) return job.settings.threshold;
  return *std::min_element(own.begin(), own.end());
}

std::vector<Candidate>& find_verified(Job& job, const Verifier& verifier) {
  std::vector<Candidate>& found = find_candidates(job, verifier.looks[0].from_score);
  verify(job, verifier, lowest_threshold(job));
  return found;
}

void suppress(Job& job, std::vector<Candidate>& found, SuppressionRule within) {
  const Settings& settings = job.settings;
  if (settings.overlap >= 1) return;
  within.overlap = settings.overlap;
  within.averages = settings.averaging;
  if (job.model.labels.size() == 1) {
    job.memory.suppressor.suppress(found, within, job.team);
  } else {
    SuppressionRule between{settings.class_overlap, settings.class_iou};
    between.only_lowers = job.model.verifier.has_value();
    job.memory.suppressor.suppress(found, within, between, job.team);
  }
}

std::vector<Detection>& find_objects(Job& job) {
  const std::vector<double>& thresholds = thresholds_of(job);
  std::vector<Detection>& found = job.memory.candidates;
  if (const std::optional<Verifier>& verifier = job.model.verifier) {
    find_verified(job, *verifier);
    if (verifier->turn_bins > 0) {
      for (Candidate& c : found) c.box = turned_box(c.box, c.angle);
    }
    suppress(job, found, merging(*verifier, verifier->merge_iou));
  } else {
    suppress(job, find_candidates(job, lowest_threshold(job)), {1, 1, kWeightPerScore});
  }
  // Only now, so that a verified box does not depend on the threshold.
  const auto is_lost = [&](const Detection& d) {
    return d.score < thresholds[d.class_index] || is_outside(d.box, job.pixels.size());
  };
  found.erase(std::remove_if(found.begin(), found.end(), is_lost), found.end());
  return found;
}

std::vector<Detection> in_whole_image(std::vector<Detection> found, const Job& job) {
  const auto zoom = static_cast<float>(job.options.reduction);
  const Box& region = job.region;
  for (Detection& detection : found) {
    Box& box = detection.box;
    box = {zoom * box.x0 + region.x0, zoom * box.y0 + region.y0, zoom * box.x1 + region.x0,
           zoom * box.y1 + region.y0};
  }
  return found;
}

const Template& template_at(const Model& model, int index) {
  check_range("a window's template", index, 0, static_cast<double>(model.templates.size()) - 1);
  return model.templates[index];
}

}  // namespace

Detector::Detector(Model model)
    : prepared_(std::make_shared<const PreparedModel>(std::move(model))) {}

Detector Detector::load(const std::string& path) {
  try {
    const std::string bytes = read_model_file(path);
    return load(bytes.data(), bytes.size());
  } catch (const Error& error) {
    fail(path, ": ", error.what());
  }
}

Detector Detector::load(const void* bytes, std::size_t size) {
  return Detector(parse_model(bytes, size));
}

const Model& Detector::model() const { return prepared_->model; }

std::vector<Detection> Detector::detect(const ImageView& image, const Options& options,
                                        Workspace& workspace) const {
  Job job(*prepared_, image, options, workspace);
  std::vector<Detection> found = in_whole_image(find_objects(job), job);
  const auto width = static_cast<float>(image.width * options.reduction);
  const auto height = static_cast<float>(image.height * options.reduction);
  for (Detection& detection : found) {
    Box& box = detection.box;
    box = {std::max(box.x0, 0.0F), std::max(box.y0, 0.0F), std::min(box.x1, width),
           std::min(box.y1, height)};
  }
  return found;
}

std::vector<Candidate> Detector::candidates(const ImageView& image, const Options& options,
                                            TaskTimes* times) const {
  Job job(*prepared_, image, options, Workspace::of_this_thread(), times);
  return in_whole_image(std::move(find_candidates(job, job.settings.threshold)), job);
}

std::vector<Candidate> Detector::proposals(const ImageView& image, double merge_iou,
                                           const Options& options) const {
  Job job(*prepared_, image, options, Workspace::of_this_thread());
  std::vector<Candidate>& found = find_candidates(job, job.settings.threshold);
  job.memory.suppressor.suppress(found, {1, merge_iou}, job.team);
  return in_whole_image(found, job);
}

std::vector<Candidate> Detector::sifted(const ImageView& image, double merge_iou,
                                        const Options& options) const {
  const std::optional<Verifier>& verifier = model().verifier;
  if (!verifier) fail("the model has no verifier");
  Job job(*prepared_, image, options, Workspace::of_this_thread());
  std::vector<Candidate>& found = find_verified(job, *verifier);
  job.memory.suppressor.suppress(found, merging(*verifier, merge_iou), job.team);
  return in_whole_image(found, job);
}

std::vector<Candidate> Detector::scan(const ImageView& image, const Pyramid& pyramid,
                                      const Options& options) const {
  check(!options.region, "a scan over a given pyramid takes no region");
  Job job(*prepared_, image, options, Workspace::of_this_thread());
  scan_pyramid(job, pyramid, job.settings.threshold);
  return std::move(job.memory.candidates);
}

void Detector::features(const ImageView& image, const std::vector<Window>& windows,
                        const std::vector<float*>& out, const Options& options) const {
  Job job(*prepared_, image, options, Workspace::of_this_thread());
  extract_windows(job, windows, out);
}

std::vector<WindowGrid> Detector::layout(Size image, const Options& options) const {
  const FloatScope scope;
  Pyramid pyramid;
  plan_pyramid(model(), checked_settings(model(), options), image, pyramid);
  check_workload(pyramid, model());
  std::vector<WindowGrid> grids;
  for (const Level& level : pyramid.levels) {
    Window first{level.scale, -pyramid.padding.width, -pyramid.padding.height, 0};
    for (const Template& t : model().templates) {
      const Size count = window_count(t, level, pyramid);
      if (count.width > 0) grids.push_back({first, count});
      ++first.template_index;
    }
  }
  return grids;
}

Box Detector::box_of(const Window& window) const {
  return object_box(template_at(model(), window.template_index), window);
}

Window Detector::window_on(const Box& box, int template_index) const {
  const FloatScope scope;
  const Box& object = template_at(model(), template_index).object;
  const double wanted = (box.y1 - box.y0) / (object.y1 - object.y0);
  check_range("a box's scale", wanted, 1e-3, 1e6);
  const double first = first_scale(model(), model().settings);
  const double step = model().settings.scale_step;
  const double scale =
      first * std::pow(step, std::round(std::log(wanted / first) / std::log(step)));
  const auto origin = [&](double start, double end, double own_start, double own_end) {
    const double place = ((start + end) / scale - own_start - own_end) / 2;
    check_range("a box's place", place, -1e9, 1e9);
    return static_cast<int>(std::lround(place));
  };
  return {scale, origin(box.x0, box.x1, object.x0, object.x1),
          origin(box.y0, box.y1, object.y0, object.y1), template_index};
}

float Detector::prior_of(const Window& window) const {
  return size_prior_at(model().settings, window.scale);
}

std::optional<float> Detector::probability_of(float score) const {
  const std::optional<Calibration>& calibration = model().calibration;
  if (!calibration) return std::nullopt;
  return 1 / (1 + std::exp(-calibration->slope * score - calibration->intercept));
}

bool Detector::is_confident(const Detection& detection) const {
  check_range("a detection's class", detection.class_index, 0,
              static_cast<double>(model().labels.size()) - 1);
  return detection.score >= own_threshold(model(), detection.class_index);
}

}  // namespace hogscan
