// The pyramid: which levels a scan has, and where a level's windows lie in the image.
#pragma once

#include <algorithm>

#include "hogscan/model.hpp"
#include "hogscan/scan.hpp"

namespace hogscan {

/// Overwrites `pyramid` with the one that finds objects of the settings' sizes in such an image.
void plan_pyramid(const Model& model, const Settings& settings, Size image, Pyramid& pyramid);

/// The scale of the first level. Each later one is `scale_step` times the one before.
double first_scale(const Model& model, const Settings& settings);

Level level_at(Size image, double scale);

/// The template's windows across and down; none if it is not for this level, or does not fit.
Size window_count(const Template& searched, const Level& level, const Pyramid& pyramid);

Box object_box(const Template& found, const Window& window);

/// What is added to every score on a level of this scale.
float size_prior_at(const Settings& settings, double scale);

/// The shares of an object that pass the two ends of a level, along one axis.
struct Overhang {
  double deepest = 0;
  double total = 0;
};

Overhang overhang_of(double start, double end, double room);

/// What is added to the score of a window whose object passes the border of its level.
inline float border_prior_for(const Settings& settings, Overhang across, Overhang down) {
  const double deepest = std::max(across.deepest, down.deepest);
  // Most windows that pass several borders are larger than the picture, and false.
  const double others = across.total + down.total - deepest;
  return static_cast<float>(settings.border_prior *
                            std::max(std::min(deepest, 1.0 / 3) - 2 * others, 0.0));
}

}  // namespace hogscan
