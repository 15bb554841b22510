// What a scan can be told: a model's Settings, and the Options of one call that overrule them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hogscan/image.hpp"

namespace hogscan {

/// A model's defaults. Options explains those that a call can change.
struct Settings {
  double threshold = 0;
  double min_size = 0;
  /// 0 means no limit.
  double max_size = 0;
  double scale_step = 1.05;
  int stride = 8;
  int padding = 0;
  double overlap = 0.5;
  /// `overlap` is for boxes of one class. Between classes, a box is dropped if it shares more than
  /// these parts of the smaller box, or of their union, with a stronger one.
  double class_overlap = 1;
  double class_iou = 1;
  /// Move each kept box to the score-weighted mean of the similar boxes that it suppressed.
  bool averaging = false;
  /// Scan the luma of colour images.
  bool grey = false;
  /// Added to a score for each doubling of the object's size over the template's, up to two either
  /// way. Small sizes have most of the windows, and so most of the mistakes.
  double size_prior = 0;
  /// Times the share of an object that passes one border, up to a third, this is added to its
  /// score, for the evidence that it cannot give. What passes other borders counts twice against
  /// that.
  double border_prior = 0;
  /// Added to every score in an image without colour, for templates that draw evidence from it.
  double grey_prior = 0;
  /// The same for a verifier's log-odds.
  double grey_odds = 0;
  /// A shortcut: take Felzenszwalb's gradients in 16 bits.
  bool integer_gradients = false;
  /// A shortcut: drop hopeless windows in a first pass in bytes, by their template's stages.
  bool early_rejection = true;
};

/// Whatever is left unset comes from the model.
struct Options {
  /// The lowest score to report, for every class.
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
  /// Report only the classes of these names.
  std::optional<std::vector<std::string>> only;
  std::optional<int> threads;
  bool bgr = false;
  /// Take no approximate shortcuts.
  bool exact = false;
  /// The image is a picture that was decoded this many times smaller, as a JPEG can be. Sizes and
  /// boxes are in the pixels of that picture.
  int reduction = 1;
  /// Keep only this many of the strongest windows before suppression; 0 means all.
  std::size_t strongest = 0;
  /// Asked about 20 times a second, on the calling thread. True ends the call with Cancelled.
  std::function<bool()> should_stop;
};

/// The settings that a call with these options runs with.
inline Settings overruled(Settings settings, const Options& options) {
  settings.threshold = options.threshold.value_or(settings.threshold);
  settings.scale_step = options.scale_step.value_or(settings.scale_step);
  settings.stride = options.stride.value_or(settings.stride);
  settings.padding = options.padding.value_or(settings.padding);
  settings.overlap = options.overlap.value_or(settings.overlap);
  // A size that the caller gives also moves the model's other one out of its way.
  if (options.min_size) {
    settings.min_size = *options.min_size;
    if (settings.max_size < settings.min_size) settings.max_size = 0;
  }
  if (options.max_size) {
    settings.max_size = *options.max_size;
    if (!options.min_size) settings.min_size = std::min(settings.min_size, settings.max_size);
  }
  if (options.exact) settings.integer_gradients = settings.early_rejection = false;
  return settings;
}

}  // namespace hogscan
