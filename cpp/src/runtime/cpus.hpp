#pragma once

#include <string>

namespace hogscan {

/// The CPUs that the quotas under `root` allow a process with this /proc/self/cgroup; 0 for any.
int cgroup_cpus(const std::string& root, const std::string& membership_file);

}  // namespace hogscan
