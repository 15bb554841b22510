#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  py::register_exception<hogscan::Error>(module, "Error", PyExc_ValueError).attr("__module__") =
      "hogscan";
  module.def("version", &hogscan::version);
  module.def("available_targets", &hogscan::available_targets);
  module.def("active_target", &hogscan::active_target);
  module.def("set_target", &hogscan::set_target);
  module.def("default_threads", &hogscan::default_threads);
  module.def("unbind_thread", &hogscan::unbind_thread);
  module.attr("MAX_PIXELS") = hogscan::limits::kPixels;
  hogscan::bindings::bind_unlocking(module);
  hogscan::bindings::bind_options(module);
  hogscan::bindings::bind_descriptors(module);
  hogscan::bindings::bind_model(module);
  hogscan::bindings::bind_detector(module);
  hogscan::bindings::bind_learning(module);
}
