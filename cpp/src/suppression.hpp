#pragma once

#include <vector>

#include "hogscan/detector.hpp"

namespace hogscan {

/// Greedy suppression of candidates in falling order of score. python/hogscan/suppression.py
/// defines it, and a test holds the two equal.
std::vector<Detection> suppress(const std::vector<Candidate>& candidates, double overlap,
                                bool averaging);

}  // namespace hogscan
