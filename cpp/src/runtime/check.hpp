#pragma once

#include <locale>
#include <sstream>

#include "hogscan/error.hpp"

namespace hogscan {

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  message.precision(9);
  (message << ... << parts);
  throw Error(message.str());
}

template <class... Parts>
void check(bool condition, const Parts&... parts) {
  if (!condition) fail(parts...);
}

/// NaN is in no range.
inline void check_range(const char* name, double value, double lowest, double highest) {
  check(value >= lowest && value <= highest, name, " must be from ", lowest, " to ", highest,
        ", not ", value);
}

}  // namespace hogscan
