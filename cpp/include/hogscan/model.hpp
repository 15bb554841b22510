#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hogscan/descriptor.hpp"

namespace hogscan {

/// One step of early rejection. It adds the template's grid row `row` to the score so far, which
/// starts at 0, and drops the window if that is then below `intercept + slope * threshold`.
struct Stage {
  int row = 0;
  float intercept = 0;
  float slope = 0;
};

/// A linear classifier of windows.
struct Template {
  Size window;
  /// Where the object lies in the window.
  Box object;
  /// The object's height in the window when it is upright, which `min_size` is compared with.
  float size = 0;
  /// In the order of `compute` on one window.
  std::vector<float> weights;
  float bias = 0;
  /// One for each grid row, or none if the template is always scanned exactly.
  std::vector<Stage> stages;
};

/// The defaults of `Detector::detect`; see Options.
struct Settings {
  double threshold = 0;
  double min_size = 0;
  /// 0 means no limit.
  double max_size = 0;
  double scale_step = 1.05;
  int stride = 8;
  int padding = 0;
  double overlap = 0.5;
  /// Move each kept box to the score-weighted mean of the similar boxes that it suppressed.
  bool averaging = false;
  /// Scan the luma of colour images.
  bool grey = false;
  /// Added to a score for each doubling of the object's size over the template's, up to two either
  /// way. Small sizes have most of the windows, and so most of the mistakes.
  double size_prior = 0;
};

struct Model {
  Descriptor descriptor;
  std::vector<Template> templates;
  Settings settings;
  /// What the model finds, in UTF-8.
  std::string label;
  /// The trainer's report, in JSON. The core only carries it.
  std::string report;
};

/// These throw Error if anything is out of range or does not fit together.
void validate(const Settings& settings);
void validate(const Model& model);

/// The model file format, described in docs/model-format.md.
std::string serialise(const Model& model);
Model parse_model(const void* bytes, std::size_t size);

}  // namespace hogscan
