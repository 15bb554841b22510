// The one list of a model's settings, by which they are checked, written and read.
#pragma once

#include "hogscan/limits.hpp"
#include "hogscan/options.hpp"

namespace hogscan {

/// Calls `visit(name, pointer to the member, lowest value, highest value)` for each.
template <class Visit>
void for_each_setting(Visit visit) {
  visit("threshold", &Settings::threshold, -1e30, 1e30);
  visit("min_size", &Settings::min_size, 1, 1e9);
  visit("max_size", &Settings::max_size, 0, 1e9);
  visit("scale_step", &Settings::scale_step, 1, 1e6);
  visit("stride", &Settings::stride, 1, limits::kWindowSide);
  visit("padding", &Settings::padding, 0, limits::kWindowSide);
  visit("overlap", &Settings::overlap, 0, 1);
  visit("class_overlap", &Settings::class_overlap, 0, 1);
  visit("class_iou", &Settings::class_iou, 0, 1);
  visit("averaging", &Settings::averaging, 0, 1);
  visit("grey", &Settings::grey, 0, 1);
  visit("size_prior", &Settings::size_prior, -1e6, 1e6);
  visit("border_prior", &Settings::border_prior, -1e6, 1e6);
  visit("grey_prior", &Settings::grey_prior, -1e6, 1e6);
  visit("grey_odds", &Settings::grey_odds, -1e6, 1e6);
  visit("integer_gradients", &Settings::integer_gradients, 0, 1);
  visit("early_rejection", &Settings::early_rejection, 0, 1);
}

}  // namespace hogscan
