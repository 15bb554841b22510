// Vector types of HOGSCAN_VECTOR_BYTES. A vector is made of 128-bit "quads" of four floats.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hogscan::HOGSCAN_TARGET {

constexpr int kBytes = HOGSCAN_VECTOR_BYTES;
constexpr int kShorts = kBytes / 2;
constexpr int kFloats = kBytes / 4;
constexpr int kQuads = kBytes / 16;

using Floats = float __attribute__((vector_size(kBytes)));
using Ints = std::int32_t __attribute__((vector_size(kBytes)));
using UInts = std::uint32_t __attribute__((vector_size(kBytes)));
using Shorts = std::int16_t __attribute__((vector_size(kBytes)));
using UShorts = std::uint16_t __attribute__((vector_size(kBytes)));
using Bytes = std::uint8_t __attribute__((vector_size(kBytes)));
using Quad = float __attribute__((vector_size(16)));
using QuadInts = std::int32_t __attribute__((vector_size(16)));

#define HOGSCAN_INLINE [[gnu::always_inline]] inline
#define HOGSCAN_UNROLL _Pragma("GCC unroll 16")

/// Not memcpy, whose value GCC may pass through the stack.
template <class Vector>
HOGSCAN_INLINE Vector load(const void* from) {
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    Vector value;
  };
  return static_cast<const Unaligned*>(from)->value;
}

template <class Vector>
HOGSCAN_INLINE void store(void* to, Vector value) {
  __builtin_memcpy(to, &value, sizeof value);
}

}  // namespace hogscan::HOGSCAN_TARGET
