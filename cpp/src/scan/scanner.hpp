#pragma once

#include <vector>

#include "scan/job.hpp"

namespace hogscan {

/// Fills `job.memory.candidates` with the windows that reach the threshold, by falling score and
/// in an order that does not depend on the threads. Their boxes are relative to the job's region.
void scan_pyramid(Job& job, const Pyramid& pyramid, double threshold);

/// Writes what a scan would score at each window.
void extract_windows(Job& job, const std::vector<Window>& windows, const std::vector<float*>& out);

}  // namespace hogscan
