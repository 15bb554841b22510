#include "scan/memory.hpp"

namespace hogscan {

Workspace::Workspace() = default;
Workspace::~Workspace() = default;
Workspace::Workspace(Workspace&& other) noexcept = default;
Workspace& Workspace::operator=(Workspace&& other) noexcept = default;

Workspace& Workspace::of_this_thread() {
  thread_local Workspace workspace;
  return workspace;
}

void Workspace::release() { memory_.reset(); }

Lease::Lease(Workspace& workspace, int workers)
    : workspace_(&workspace), memory_(std::move(workspace.memory_)) {
  if (!memory_) memory_ = std::make_unique<ScanMemory>();
  while (static_cast<int>(memory_->workers.size()) < workers)
    memory_->workers.push_back(std::make_unique<WorkerMemory>());
}

Lease::~Lease() {
  memory_->octaves.trim();
  constexpr std::size_t kCandidatesToKeep = 50'000;
  if (memory_->candidates.capacity() > kCandidatesToKeep) {
    memory_->candidates = std::vector<Candidate>();
    memory_->suppressor = Suppressor();
  }
  workspace_->memory_ = std::move(memory_);
}

}  // namespace hogscan
