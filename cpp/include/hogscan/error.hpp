#pragma once

#include <stdexcept>

namespace hogscan {

/// Bad input of any kind. The message names the cause, and the file where there is one.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hogscan
