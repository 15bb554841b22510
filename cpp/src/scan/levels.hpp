// The pyramid: which levels a scan has, and where a level's windows lie in the image.
#pragma once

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

/// What is added to the score of a window whose object passes the border of its level.
float border_prior_at(const Settings& settings, const Template& found, const Window& window,
                      Size level);

}  // namespace hogscan
