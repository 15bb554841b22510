#include "bindings.hpp"

namespace hogscan::bindings {

void bind_options(py::module_& module) {
  bind_struct<Settings>(module, "Settings")
      .def_readwrite("threshold", &Settings::threshold)
      .def_readwrite("min_size", &Settings::min_size)
      .def_readwrite("max_size", &Settings::max_size)
      .def_readwrite("scale_step", &Settings::scale_step)
      .def_readwrite("stride", &Settings::stride)
      .def_readwrite("padding", &Settings::padding)
      .def_readwrite("overlap", &Settings::overlap)
      .def_readwrite("class_overlap", &Settings::class_overlap)
      .def_readwrite("class_iou", &Settings::class_iou)
      .def_readwrite("averaging", &Settings::averaging)
      .def_readwrite("grey", &Settings::grey)
      .def_readwrite("size_prior", &Settings::size_prior)
      .def_readwrite("border_prior", &Settings::border_prior)
      .def_readwrite("grey_prior", &Settings::grey_prior)
      .def_readwrite("grey_odds", &Settings::grey_odds)
      .def_readwrite("integer_gradients", &Settings::integer_gradients)
      .def_readwrite("early_rejection", &Settings::early_rejection);
  bind_struct<Options>(module, "Options")
      .def_readwrite("threshold", &Options::threshold)
      .def_readwrite("min_size", &Options::min_size)
      .def_readwrite("max_size", &Options::max_size)
      .def_readwrite("region", &Options::region)
      .def_readwrite("scale_step", &Options::scale_step)
      .def_readwrite("stride", &Options::stride)
      .def_readwrite("padding", &Options::padding)
      .def_readwrite("overlap", &Options::overlap)
      .def_readwrite("only", &Options::only)
      .def_readwrite("threads", &Options::threads)
      .def_readwrite("bgr", &Options::bgr)
      .def_readwrite("exact", &Options::exact)
      .def_readwrite("reduction", &Options::reduction)
      .def_readwrite("strongest", &Options::strongest);
}

}  // namespace hogscan::bindings
