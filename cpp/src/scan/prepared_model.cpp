#include "scan/prepared_model.hpp"

#include "runtime/float_scope.hpp"

namespace hogscan {

PreparedModel::PreparedModel(Model source) : model(std::move(source)) {
  const FloatScope scope;
  validate(model);
  for (const Template& t : model.templates) scorers.emplace_back(t, model.descriptor);
  if (!model.verifier) return;
  for (const Network& network : model.verifier->networks) networks.emplace_back(network);
}

}  // namespace hogscan
