#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif

namespace hogscan {

constexpr int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int multiple) { return ceil_div(value, multiple) * multiple; }

/// Throws std::bad_alloc. The system zeroes a large block's pages as they are first touched.
void* allocate_zeros(std::size_t bytes);

/// Scratch memory that only grows, aligned for any vector, with room for kernels to overrun at
/// either end. It starts as zeros and later holds stale results, so an overrun is never NaN.
template <class T>
class Buffer {
 public:
  T* reserve(std::ptrdiff_t count) {
    const std::size_t needed =
        (static_cast<std::size_t>(count) + 2 * kMargin) * sizeof(T) + kAlignment;
    if (bytes_ < needed) {
      *this = {};
      storage_.reset(allocate_zeros(needed));
      bytes_ = needed;
      void* start = storage_.get();
      std::size_t room = needed;
      data_ = static_cast<T*>(std::align(kAlignment, 1, start, room)) + kMargin;
    }
#ifdef ASAN_POISON_MEMORY_REGION
    // What is left from a larger use would hide overruns. Other builds compile these to nothing.
    ASAN_POISON_MEMORY_REGION(storage_.get(), bytes_);
    ASAN_UNPOISON_MEMORY_REGION(data_ - kMargin, needed - kAlignment);
#endif
    return data_;
  }

  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t kAlignment = 64;
  static constexpr std::size_t kMargin = 256;

  std::unique_ptr<void, void (*)(void*)> storage_{nullptr, std::free};
  T* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace hogscan
