#pragma once

#include <memory>

namespace hogscan {

/// The scratch memory of scans. It grows as needed and is kept, so that later calls allocate
/// little. It serves any detector, but one call at a time.
class Workspace {
 public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  Workspace(Workspace&& other) noexcept;
  Workspace& operator=(Workspace&& other) noexcept;

  /// The one that calls on this thread use unless they are given another.
  static Workspace& of_this_thread();

  /// Frees the memory. The workspace can still be used.
  void release();

 private:
  friend class Lease;
  std::unique_ptr<struct ScanMemory> memory_;
};

}  // namespace hogscan
