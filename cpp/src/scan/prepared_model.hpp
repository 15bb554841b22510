#pragma once

#include <memory>
#include <vector>

#include "hogscan/model.hpp"
#include "scan/network.hpp"
#include "scan/scorer.hpp"

namespace hogscan {

/// A checked model, with its templates and networks laid out for the kernels.
struct PreparedModel : std::enable_shared_from_this<PreparedModel> {
  explicit PreparedModel(Model source);

  Model model;
  std::vector<Scorer> scorers;
  std::vector<PreparedNetwork> networks;
};

}  // namespace hogscan
