#include "bindings.hpp"

namespace hogscan::bindings {

void bind_model(py::module_& module) {
  using Weights = py::array_t<float, py::array::c_style | py::array::forcecast>;
  bind_struct<Stage>(module, "Stage")
      .def_readwrite("row", &Stage::row)
      .def_readwrite("intercept", &Stage::intercept)
      .def_readwrite("slope", &Stage::slope);
  bind_struct<Template>(module, "Template")
      .def_readwrite("object_box", &Template::object)
      .def_property(
          "weights",
          [](const Template& t) {
            return Weights(static_cast<py::ssize_t>(t.weights.size()), t.weights.data());
          },
          [](Template& t, const Weights& weights) {
            t.weights.assign(weights.data(), weights.data() + weights.size());
          })
      .def_readwrite("window", &Template::window)
      .def_readwrite("size", &Template::size)
      .def_readwrite("bias", &Template::bias)
      .def_readwrite("stages", &Template::stages);
  bind_struct<Model>(module, "Model")
      .def("serialise", [](const Model& model) { return py::bytes(serialise(model)); })
      .def_readwrite("descriptor", &Model::descriptor)
      .def_readwrite("templates", &Model::templates)
      .def_readwrite("settings", &Model::settings)
      .def_readwrite("label", &Model::label)
      .def_readwrite("report", &Model::report);
}

}  // namespace hogscan::bindings
