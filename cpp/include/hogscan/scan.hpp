// The scanner's own terms, for trainers and for callers that lay out their own pyramid.
#pragma once

#include <cstddef>
#include <vector>

#include "hogscan/image.hpp"

namespace hogscan {

enum class Resampling {
  /// Area averages of the nearest octave; bilinear when enlarging.
  antialiased,
  /// Bilinear from the full image and rounded to 8 bits, as OpenCV's detector does.
  opencv,
};

struct Level {
  /// Image pixels per level pixel.
  double scale = 1;
  Size size;
};

/// Where a scan looks: its levels, and the spacing of windows on each.
struct Pyramid {
  std::vector<Level> levels;
  Resampling resampling = Resampling::antialiased;
  Size stride{8, 8};
  Size padding;
  /// A template is left out of the levels where its objects have other sizes. 0 means no limit.
  double min_size = 0;
  double max_size = 0;
};

/// A template's place in the pyramid. `x` and `y` are level pixels, negative in the padding.
struct Window {
  double scale = 1;
  int x = 0;
  int y = 0;
  int template_index = 0;
};

/// The windows of one template on one level: `count` across and down from `first`, a stride apart.
struct WindowGrid {
  Window first;
  Size count;
};

struct Detection {
  /// Around the object, in image pixels.
  Box box;
  float score = 0;
  /// The window that found it.
  Window window;
  /// Into the model's labels.
  int class_index = 0;
  /// Degrees anticlockwise from the labelled pose, from -180 to 180.
  float angle = 0;
  /// The window's score, which a verifier leaves as it is.
  float linear_score = 0;
};

/// A detection before suppression. Its box may pass the image's border.
using Candidate = Detection;

/// Seconds for each task, in the order in which they are handed out. A timed scan is cut up for
/// the threads that were asked for, but runs on one.
struct TaskTimes {
  std::vector<double> octaves;
  std::vector<double> tiles;
};

}  // namespace hogscan
