#pragma once

#include "scan/job.hpp"

namespace hogscan {

/// Takes `job.memory.candidates` through the verifier's looks, which leave them with log-odds,
/// classes and corrected boxes, by falling score. The job's octaves are those of its scan.
void verify(Job& job, const Verifier& verifier);

}  // namespace hogscan
