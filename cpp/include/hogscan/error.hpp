#pragma once

#include <stdexcept>

namespace hogscan {

/// Bad input of any kind. The message names the cause, and the file where there is one.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `Options::should_stop` said so.
class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the scan was cancelled"; }
};

}  // namespace hogscan
