#pragma once

#include "scan/job.hpp"

namespace hogscan {

/// How boxes that a network has scored are merged, above this intersection over union.
SuppressionRule merging(const Verifier& verifier, double iou);

/// Takes `job.memory.candidates` through the verifier's looks, which leave them with log-odds,
/// classes and corrected boxes, by falling score. The job's octaves are those of its scan.
void verify(Job& job, const Verifier& verifier, double threshold);

/// Around a turned object: between a rectangle's bounds and an ellipse's, since it may be either.
Box turned_box(const Box& upright, float degrees);

}  // namespace hogscan
