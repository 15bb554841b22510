// Version 1 has no sections: its fields follow each other in a fixed order.
#include "model/fields.hpp"
#include "model/file.hpp"

namespace hogscan {

Model read_version_1(std::string_view body) {
  Reader file(body);
  Model model;
  fields(file, model.descriptor);
  Settings& s = model.settings;
  numbers(file, s.threshold, s.min_size, s.max_size, s.scale_step, s.overlap, s.size_prior,
          s.stride, s.padding);
  file.choice(s.averaging, 2);
  file.choice(s.grey, 2);
  list_of_numbers(file, model.labels[0]);
  list_of_numbers(file, model.report);
  fields(file, model.templates);
  check(file.is_done(), "the model file has bytes after its last template");

  for (Template& t : model.templates) {
    // Its limits were against the threshold itself, and any stage turned on both shortcuts.
    for (Stage& stage : t.stages) stage.intercept += stage.slope * t.bias;
    s.integer_gradients |= !t.stages.empty();
  }
  return model;
}

}  // namespace hogscan
