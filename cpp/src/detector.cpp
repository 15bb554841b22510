#include "hogscan/detector.hpp"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

#include "check.hpp"
#include "dispatch.hpp"
#include "hogscan/limits.hpp"
#include "plan.hpp"
#include "scanner.hpp"
#include "suppression.hpp"
#include "threads.hpp"

namespace hogscan {

struct Detector::State : Scanner {
  using Scanner::Scanner;
};

namespace {

/// The whole pixels of the image that the options ask to search.
Box searched_part(const ImageView& image, const Options& options) {
  const auto width = static_cast<float>(image.width);
  const auto height = static_cast<float>(image.height);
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

Pixels searched_pixels(const ImageView& image, const Options& options, const Kernels& kernels) {
  const Pixels whole(image, options.bgr, kernels);
  const Box part = searched_part(image, options);
  return whole.part(static_cast<int>(part.x0), static_cast<int>(part.y0),
                    {static_cast<int>(part.x1 - part.x0), static_cast<int>(part.y1 - part.y0)});
}

void find_candidates(const Scanner& scanner, const ImageView& image, const Options& options,
                     std::vector<Candidate>& found, TaskTimes* times) {
  const Kernels& kernels = active_kernels();
  const Pixels pixels = searched_pixels(image, options, kernels);
  thread_local ScanPlan plan;
  plan_scan(scanner.model(), options, pixels.size(), plan);
  scanner.scan(pixels, plan, kernels, found, times);
  const Box part = searched_part(image, options);
  for (Candidate& candidate : found) {
    Box& box = candidate.box;
    box = {box.x0 + part.x0, box.y0 + part.y0, box.x1 + part.x0, box.y1 + part.y0};
  }
  // Wide padding holds whole windows, and their boxes would be clipped to nothing.
  const auto is_outside = [&](const Candidate& c) {
    return c.box.x1 <= part.x0 || c.box.y1 <= part.y0 || c.box.x0 >= part.x1 || c.box.y0 >= part.y1;
  };
  found.erase(std::remove_if(found.begin(), found.end(), is_outside), found.end());
}

std::string read_model_file(const std::string& path) {
  const auto cause = [] { return std::generic_category().message(errno); };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) fail(cause());
  constexpr std::size_t kBlock = 1 << 16;
  std::string bytes;
  for (std::size_t got = kBlock; got == kBlock && bytes.size() <= limits::kModelBytes;) {
    bytes.resize(bytes.size() + kBlock);
    got = std::fread(&bytes[bytes.size() - kBlock], 1, kBlock, file.get());
    if (std::ferror(file.get()) != 0) fail(cause());
    bytes.resize(bytes.size() - kBlock + got);
  }
  return bytes;
}

}  // namespace

Detector::Detector(Model model) {
  const FloatScope scope;
  state_ = std::make_shared<const State>(std::move(model));
}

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

const Model& Detector::model() const { return state_->model(); }

std::vector<Detection> Detector::detect(const ImageView& image, const Options& options) const {
  const FloatScope scope;
  thread_local std::vector<Candidate> candidates;
  find_candidates(*state_, image, options, candidates, nullptr);
  const Settings& settings = model().settings;
  std::vector<Detection> found =
      suppress(candidates, options.overlap.value_or(settings.overlap), settings.averaging);
  const auto width = static_cast<float>(image.width);
  const auto height = static_cast<float>(image.height);
  for (Detection& detection : found) {
    Box& box = detection.box;
    box = {std::max(box.x0, 0.0F), std::max(box.y0, 0.0F), std::min(box.x1, width),
           std::min(box.y1, height)};
  }
  return found;
}

std::vector<Candidate> Detector::candidates(const ImageView& image, const Options& options,
                                            TaskTimes* times) const {
  const FloatScope scope;
  std::vector<Candidate> found;
  find_candidates(*state_, image, options, found, times);
  return found;
}

std::vector<Candidate> Detector::scan(const ImageView& image, const ScanPlan& plan) const {
  const FloatScope scope;
  const Kernels& kernels = active_kernels();
  std::vector<Candidate> found;
  state_->scan(Pixels(image, plan.bgr, kernels), plan, kernels, found, nullptr);
  return found;
}

void Detector::features(const ImageView& image, const std::vector<Window>& windows,
                        const std::vector<float*>& out, const Options& options) const {
  const FloatScope scope;
  const Kernels& kernels = active_kernels();
  ScanPlan plan;
  plan_options(model(), options, plan);
  state_->features(searched_pixels(image, options, kernels), plan, kernels, windows, out);
}

}  // namespace hogscan
