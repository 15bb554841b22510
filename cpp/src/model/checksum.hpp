#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hogscan {

/// The CRC-32 of zlib and PNG.
inline std::uint32_t crc32(std::string_view bytes) {
  static const auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t value = byte;
      for (int bit = 0; bit < 8; ++bit) value = (value >> 1) ^ ((value & 1) * 0xEDB88320);
      remainders[byte] = value;
    }
    return remainders;
  }();
  std::uint32_t crc = ~0U;
  for (const char byte : bytes)
    crc = table[(crc ^ static_cast<std::uint8_t>(byte)) & 255] ^ (crc >> 8);
  return ~crc;
}

}  // namespace hogscan
