#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace hogscan {

constexpr int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// Scratch memory that only grows, aligned for any vector, with room for kernels to overrun at
/// either end. It starts as zeros and later holds stale results, so an overrun is never NaN.
template <class T>
class Buffer {
 public:
  T* reserve(std::ptrdiff_t count) {
    const std::size_t needed = static_cast<std::size_t>(count) + 2 * kMargin + kAlignment;
    if (storage_.size() < needed) {
      storage_ = std::vector<T>();
      storage_.resize(needed);
    }
    return data();
  }

  [[nodiscard]] T* data() { return storage_.data() + start(); }
  [[nodiscard]] const T* data() const { return storage_.data() + start(); }
  [[nodiscard]] std::size_t bytes() const { return storage_.size() * sizeof(T); }

  Buffer() = default;
  ~Buffer() = default;
  // A copy would be aligned differently.
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(Buffer&&) noexcept = default;

 private:
  static constexpr std::size_t kAlignment = 64;
  static constexpr std::size_t kMargin = 256;

  [[nodiscard]] std::size_t start() const {
    const auto address = reinterpret_cast<std::uintptr_t>(storage_.data());
    return (kAlignment - address % kAlignment) % kAlignment / sizeof(T) + kMargin;
  }

  std::vector<T> storage_;
};

}  // namespace hogscan
