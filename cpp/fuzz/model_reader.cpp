// libFuzzer's target: any bytes give an Error, or a model that survives saving and scans.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <numeric>
#include <optional>

#include "../tests/models.hpp"
#include "model/checksum.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace hogscan {

namespace {

/// Printed at the end, to show how deep the inputs went.
struct Counts {
  std::size_t loaded = 0;
  std::size_t with_boxes = 0;
} counts;

void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "FAILED " << what << '\n';
  std::abort();
}

/// With the size and checksum put right, so that a mutation reaches the fields.
std::string repaired(std::string file) {
  if (file.size() < 20) return file;
  const auto size = static_cast<std::uint32_t>(file.size());
  std::memcpy(&file[12], &size, 4);
  const std::uint32_t checksum = crc32({file.data(), file.size() - 4});
  std::memcpy(&file[size - 4], &checksum, 4);
  return file;
}

std::optional<Detector> try_load(const std::string& file) {
  // A string has spare bytes at its end, which would hide an overrun.
  const std::vector<char> bytes(file.begin(), file.end());
  try {
    return Detector::load(bytes.data(), bytes.size());
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The model's own settings, except where they would take more than milliseconds.
Options quick_options(const Model& model) {
  const Settings& settings = model.settings;
  Options options;
  options.threads = 1;
  options.scale_step = std::max(settings.scale_step, 1.6);
  options.padding = std::min(settings.padding, 12);
  options.min_size = settings.min_size;
  for (const Template& t : model.templates)
    options.min_size = std::max(*options.min_size, 0.8 * t.size);
  const Size step = grid_step(model.descriptor);
  const auto shifts = [&](int cell) { return cell / std::gcd(cell, settings.stride); };
  if (shifts(step.width) * shifts(step.height) > 4)
    options.stride = std::min(std::lcm(step.width, step.height), limits::kWindowSide);
  return options;
}

void scan_with(const Detector& detector, std::uint32_t variety) {
  static const std::vector<std::string> targets = available_targets();
  set_target(targets[variety % targets.size()]);
  const Size window = detector.model().templates[0].window;
  const int width = std::min(window.width, 64) + static_cast<int>(variety >> 8 & 15);
  const int height = std::min(window.height, 64) + static_cast<int>(variety >> 12 & 7);
  const int channels = (variety >> 16 & 1) == 0 ? 1 : 3;
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(width) * height * channels);
  std::generate(pixels.begin(), pixels.end(), std::minstd_rand(variety));
  try {
    const auto found =
        detector.detect({pixels.data(), width, height, channels}, quick_options(detector.model()));
    counts.with_boxes += found.empty() ? 0 : 1;
    for (const auto& one : found) {
      const hogscan::Box& box = one.box;
      require(std::isfinite(one.score + one.angle), "a score or an angle is not finite");
      require(box.x0 >= 0 && box.x0 <= box.x1 && box.x1 <= static_cast<float>(width) &&
                  box.y0 >= 0 && box.y0 <= box.y1 && box.y1 <= static_cast<float>(height),
              "a box is not in the image");
    }
  } catch (const Error& error) {
    require(*error.what() != 0, "an error has no message");
  }
}

/// Changes the geometry and refits the weights, which changes to single bytes hardly ever do.
std::string reshaped(Model model, unsigned seed) {
  std::minstd_rand random(seed);
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  const auto side = [&] { return up_to(1 << up_to(6)); };
  Size least;
  if (auto* blocks = std::get_if<DalalTriggs>(&model.descriptor)) {
    blocks->cell = {side(), side()};
    blocks->block = {blocks->cell.width * up_to(3), blocks->cell.height * up_to(3)};
    blocks->block_stride = {side(), side()};
    blocks->bins = 1 + side();
    least = blocks->block;
  } else {
    const int cell = std::max(side(), 3);
    std::get<Felzenszwalb>(model.descriptor).cell = cell;
    least = {cell, cell};
  }
  const Size step = grid_step(model.descriptor);
  for (Template& t : model.templates) {
    t.window = {least.width + up_to(2 * step.width) - 1, least.height + up_to(2 * step.height) - 1};
    tests::fill_template(t, model.descriptor, !t.stages.empty());
  }
  return serialise(model);
}

}  // namespace

}  // namespace hogscan

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  return std::atexit([] {
    std::cerr << hogscan::counts.loaded << " models loaded and scanned, "
              << hogscan::counts.with_boxes << " found boxes\n";
  });
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  using namespace hogscan;
  const auto detector = seed % 32 == 0 ? try_load(repaired({data, data + size})) : std::nullopt;
  const std::string file = detector ? reshaped(detector->model(), seed) : "";
  if (file.empty() || file.size() > room) return LLVMFuzzerMutate(data, size, room);
  std::copy(file.begin(), file.end(), data);
  return file.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hogscan;
  const std::string raw(data, data + size);
  const std::string file = repaired(raw);
  require(raw == file || !try_load(raw), "a file with a wrong size or checksum loaded");
  if (const auto detector = try_load(file)) {
    ++counts.loaded;
    const std::string saved = serialise(detector->model());
    const auto again = try_load(saved);
    require(again && serialise(again->model()) == saved, "saving changed the model");
    scan_with(*detector, crc32({file.data(), file.size() - 4}));
  }
  return 0;
}
