#pragma once

#include <cfenv>

namespace hogscan {

/// Gives a scope the default floating-point environment, and its caller's back afterwards.
class FloatScope {
 public:
  FloatScope() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~FloatScope() { std::fesetenv(&callers_); }
  FloatScope(const FloatScope&) = delete;
  FloatScope& operator=(const FloatScope&) = delete;
  FloatScope(FloatScope&&) = delete;
  FloatScope& operator=(FloatScope&&) = delete;

 private:
  std::fenv_t callers_{};
};

}  // namespace hogscan
