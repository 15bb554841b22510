#include "runtime/buffer.hpp"

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace hogscan {

void* allocate_zeros(std::size_t bytes) {
  void* memory = std::calloc(bytes, 1);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Faulting in a large photo's octaves by small pages takes a tenth of its whole scan.
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  void* start = memory;
  if (std::align(kHugePage, 2 * kHugePage, start, bytes) != nullptr)
    madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace hogscan
