#pragma once

#include <vector>

#include "hogscan/model.hpp"
#include "hogscan/scan.hpp"
#include "pixels.hpp"
#include "scorer.hpp"

namespace hogscan {

/// A checked model, ready to be run over images.
class Scanner {
 public:
  explicit Scanner(Model model);

  [[nodiscard]] const Model& model() const { return model_; }

  /// Replaces `found` with the candidates, in an order that does not depend on the threads.
  void scan(const Pixels& image, const ScanPlan& plan, const Kernels& kernels,
            std::vector<Candidate>& found, TaskTimes* times) const;

  /// Takes only the padding, exactness and threads from the plan.
  void features(const Pixels& image, const ScanPlan& plan, const Kernels& kernels,
                const std::vector<Window>& windows, const std::vector<float*>& out) const;

 private:
  Model model_;
  std::vector<Scorer> scorers_;
  /// Only a model that is calibrated for the shortcuts takes them.
  bool has_shortcuts_ = false;
};

}  // namespace hogscan
