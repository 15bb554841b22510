#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hogscan/model.hpp"
#include "hogscan/scan.hpp"

namespace hogscan {

/// Whatever is left unset comes from the model.
struct Options {
  /// The lowest score to report.
  std::optional<double> threshold;
  /// The range of object heights in pixels. Below the templates' own, the image is enlarged.
  std::optional<double> min_size;
  std::optional<double> max_size;
  /// Search only this part of the image.
  std::optional<Box> region;
  /// The ratio between pyramid levels.
  std::optional<double> scale_step;
  /// Level pixels between windows.
  std::optional<int> stride;
  /// Level pixels by which windows may pass the border.
  std::optional<int> padding;
  /// A box is dropped if it shares more than this part of the smaller box with a stronger one.
  std::optional<double> overlap;
  std::optional<int> threads;
  bool bgr = false;
  /// Take no approximate shortcuts.
  bool exact = false;
  /// Keep only this many of the strongest windows before suppression; 0 means all.
  std::size_t strongest = 0;
};

struct Detection {
  Box box;
  float score = 0;
  int template_index = 0;
};

/// Immutable and cheap to copy; threads may share one. Bad input throws Error.
class Detector {
 public:
  explicit Detector(Model model);
  static Detector load(const std::string& path);
  static Detector load(const void* bytes, std::size_t size);

  [[nodiscard]] const Model& model() const;

  /// Boxes clipped to the image, by falling score.
  [[nodiscard]] std::vector<Detection> detect(const ImageView& image,
                                              const Options& options = {}) const;

  /// Every window at or above the threshold, by falling score, before suppression.
  [[nodiscard]] std::vector<Candidate> candidates(const ImageView& image,
                                                  const Options& options = {},
                                                  TaskTimes* times = nullptr) const;

  /// The same for a pyramid of the caller's choice.
  [[nodiscard]] std::vector<Candidate> scan(const ImageView& image, const ScanPlan& plan) const;

  /// Writes the features that a scan with these options scores at `windows[i]` to `out[i]`,
  /// which has room for as many floats as the window's template has weights.
  void features(const ImageView& image, const std::vector<Window>& windows,
                const std::vector<float*>& out, const Options& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace hogscan
