// Running the core without the GIL, and stopping it on Ctrl-C.
#pragma once

#include <functional>

namespace hogscan::bindings {

using StopQuestion = std::function<bool()>;

/// Calls `work` without the GIL, giving it what to ask whether to stop. If a signal handler raised
/// an exception meanwhile, as Ctrl-C's does, that is thrown.
void run_unlocked(const std::function<void(const StopQuestion&)>& work);

}  // namespace hogscan::bindings
