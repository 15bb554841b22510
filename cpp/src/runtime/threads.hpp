#pragma once

namespace hogscan {

/// Calls `work(context, worker)` on up to `threads` threads at once, and waits for them. Worker 0
/// is the calling thread, and the only one if no other can be started. `work` does not throw.
void run_on_threads(int threads, void (*work)(void*, int), void* context);

}  // namespace hogscan
