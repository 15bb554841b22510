// An upper bound on a window's score, from features and weights in bytes. Unlike early rejection it
// loses no window, so it serves exact scans and templates without stages.
#pragma once

#include <optional>

#include "hogscan/descriptor.hpp"
#include "kernels/kernels.hpp"
#include "runtime/buffer.hpp"

namespace hogscan {

class ScoreBound {
 public:
  /// `weights` has a plane for each row of the grid. Empty unless no grid vector is longer than 1.
  static std::optional<ScoreBound> of(const Descriptor& descriptor, GridShape shape,
                                      Planes<const float> weights);

  /// Laid out as the floats were.
  [[nodiscard]] const std::int8_t* weights() const { return weights_.data(); }
  /// The least sum in bytes of a window whose sum in floats can reach `needed`.
  [[nodiscard]] float limit_for(double needed) const;

 private:
  ScoreBound(GridShape shape, Planes<const float> weights);

  Buffer<std::int8_t> weights_;
  /// What a byte weight of 1 stands for.
  double step_;
  /// The most that rounding can take from a score.
  double slack_ = 0;
};

}  // namespace hogscan
