#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hogscan/descriptor.hpp"
#include "hogscan/options.hpp"
#include "hogscan/verifier.hpp"

namespace hogscan {

/// One step of early rejection. It adds the template's grid row `row` to the score so far, which
/// starts at 0, and drops the window if that is then below `intercept + slope * needed`.
/// `needed` is what all rows must add up to: the threshold, less the bias and the size prior.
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
  /// One for each grid row, or none. They hold only for these weights.
  std::vector<Stage> stages;
  /// What it finds, and how far that is turned, in degrees anticlockwise. A verifier names the
  /// class itself, and one that turns starts every box upright.
  int class_index = 0;
  float angle = 0;
};

/// A section of a model file that a later release wrote, and marked as safe to skip.
struct UnknownSection {
  std::string tag;
  std::string bytes;
};

/// A detection is right with the probability 1 / (1 + exp(-slope * score - intercept)).
struct Calibration {
  float slope = 1;
  float intercept = 0;
};

struct Model {
  Descriptor descriptor;
  std::vector<Template> templates;
  Settings settings;
  /// The names of its classes, in UTF-8.
  std::vector<std::string> labels{"object"};
  /// The trainer's report, in JSON. The core only carries it.
  std::string report;
  std::optional<Verifier> verifier;
  std::optional<Calibration> calibration;
  /// Written back as they came.
  std::vector<UnknownSection> unknown_sections;
  /// One for each class, in place of the settings' threshold; or none.
  std::vector<float> thresholds;
};

/// These throw Error if anything is out of range or does not fit together.
void validate(const Settings& settings);
void validate(const Model& model);

/// The model file format, described in docs/model-format.md.
std::string serialise(const Model& model);
Model parse_model(const void* bytes, std::size_t size);

}  // namespace hogscan
